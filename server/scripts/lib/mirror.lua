-- The mirroring half of every change. It is given the other side's state, not the change, so it is
-- safe to repeat, and the same step finishes a change after a crash or mends a damaged pair.
local side = require("lib.side")

local mirror = {}

--- What one side owns about the other.
---@class View
---@field is_gone? boolean deleted, or unknown
---@field has_forgotten? boolean the answer to a view that is gone
---@field fan_at? string|false
---@field request_at? string|false
---@field blocks? string|boolean
---@field mutes? string|boolean
---@field is_tied? boolean
---@field is_one_way? boolean on one Redis: the edge is known not to be mutual

---@param this Side
---@return View
function mirror.view(this)
  if not this.me.is_live then
    return { is_gone = true }
  end
  return {
    fan_at = redis.call("ZSCORE", this.me.base .. "fans", this.other),
    request_at = side.since(this, "requests"),
    blocks = side.since(this, "blocked"),
    mutes = side.since(this, "muted"),
    is_tied = this.tie and true,
  }
end

--- Puts the other in a plain set or out of it, and returns whether that changed the set.
---@param this Side
---@param name "blockers"|"muters"
---@param is_member string|boolean|nil
---@return boolean
local function set_member(this, name, is_member)
  local is_new = redis.call(is_member and "SADD" or "SREM", this.me.base .. name, this.other) == 1
  this.is_changed = this.is_changed or is_new
  return is_new
end

--- Returns whether a block cut what this side owns.
---@param this Side
---@param view View
---@return boolean
local function mirror_block_and_mute(this, view)
  set_member(this, "muters", view.mutes)
  local is_new = set_member(this, "blockers", view.blocks)
  local cuts = view.blocks and (is_new or side.since(this, "requests")
    or redis.call("ZSCORE", this.me.base .. "fans", this.other))
  if cuts then
    side.withdraw(this)
    side.cut(this)
  end
  if is_new then
    side.report(this, view.blocks and "block" or "unblock", false)
  end
  return cuts and true or false
end

---@param this Side
---@param view View
---@param cause string
---@return boolean is_mutual
local function mirror_follow(this, view, cause)
  local me, other = this.me, this.other
  local is_new = redis.call("ZADD", me.base .. "follow", "CH", view.fan_at, other) == 1
  this.is_changed = this.is_changed or is_new
  local had_asked = this.tie and side.remove(this, "sent")
  local was_accepted = is_new and (cause == "accept" or had_asked and cause ~= "follow")
  if was_accepted and side.may_alert(this) then
    side.alert(this, "a")
  end
  if view.is_one_way then
    return false
  end
  local fan_at = redis.call("ZSCORE", me.base .. "fans", other)
  if fan_at then
    side.join_mutual(this, fan_at, view.fan_at, false)
  else
    side.leave_mutual(this)
  end
  return fan_at ~= false
end

---@param this Side
---@param request_at string|false|nil
local function mirror_no_follow(this, request_at)
  if side.remove(this, "follow") then
    side.note(this)
  end
  side.leave_mutual(this)
  if not request_at then
    side.remove(this, "sent")
  elseif redis.call("ZADD", this.me.base .. "sent", "CH", request_at, this.other) == 1 then
    this.is_changed = true
  end
end

--- Makes this side agree with the view. Returns whether the other side must now be sent this side's
--- view in turn, and whether the two are mutual.
---@param this Side
---@param view View
---@param cause string the kind of change that the view reports, or "settle"
---@return boolean, boolean?
function mirror.apply(this, view, cause)
  if view.is_gone then
    side.forget(this)
    return not view.has_forgotten
  elseif not this.me.is_live then
    -- A deleted account lets go last: until then its sets lead to whoever must still forget it.
    if view.has_forgotten then
      side.forget(this)
    end
    return not view.has_forgotten
  end
  if view.is_tied then
    side.note(this)
  end
  local has_cut = this.tie and mirror_block_and_mute(this, view)
  -- On Cluster, a view may have been on its way when this side blocked the other.
  local blocks = this.tie and side.since(this, "blocked")
  local is_mutual
  if view.fan_at and not blocks then
    is_mutual = mirror_follow(this, view, cause)
  else
    mirror_no_follow(this, not blocks and view.request_at)
  end
  -- Undoing a follow that the other side lost in a failover makes a tie that it must learn of.
  return has_cut or this.tie and not view.is_tied, is_mutual
end

--- The view with which to answer the one that was just applied.
---@param this Side
---@param received View
---@return View
function mirror.answer(this, received)
  local view = mirror.view(this)
  view.has_forgotten = received.is_gone
  return view
end

return mirror
