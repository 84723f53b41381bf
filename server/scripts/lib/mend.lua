-- Makes one side of a pair agree with itself, before the two are settled. Only a damaged store
-- gives it anything to do.
local side = require("lib.side")

---@param this Side
local function mend_tie(this)
  local me, other = this.me, this.other
  local needs_tie = side.read_tie(me, other)
    or redis.call("SISMEMBER", me.base .. "blockers", other) == 1
    or redis.call("SISMEMBER", me.base .. "muters", other) == 1
  for _, name in ipairs({ "requests", "sent", "blocked", "muted" }) do
    needs_tie = needs_tie or redis.call("ZSCORE", me.base .. name, other)
  end
  if needs_tie then
    side.note(this)
  end
end

---@param this Side
return function(this)
  if not this.me.is_live then
    return
  end
  if not this.tie then
    mend_tie(this)
  end
  local is_fan = redis.call("ZSCORE", this.me.base .. "fans", this.other)
  if side.since(this, "blocked") and (is_fan or side.since(this, "requests")) then
    side.cut(this)
  elseif is_fan then
    side.remove(this, "requests")
  end
end
