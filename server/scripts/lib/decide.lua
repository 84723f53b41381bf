-- The deciding half of each kind of change. It runs on the side that owns the fact: the target's
-- for a follow or an unfollow, and the actor's for the rest. Each function returns an outcome.
local outcome = require("lib.outcome")
local side = require("lib.side")

local decide = {}

-- Used again by each follow of a run.
local plain_view = {}

---@param is_changed boolean
---@return integer
local function changed_if(is_changed)
  return is_changed and outcome.CHANGED or outcome.UNCHANGED
end

--- Adds the other to a sorted set that only tied pairs use.
---@param this Side
---@param name string
---@param at string
---@return boolean is_new
local function enter(this, name, at)
  if redis.call("ZADD", this.me.base .. name, "NX", at, this.other) == 0 then
    return false
  end
  this.is_changed = true
  side.note(this)
  return true
end

---@param this Side
---@return integer|nil
local function follow_refusal(this)
  return not this.me.is_live and outcome.UNKNOWN_TARGET
    or this.tie and side.has_block(this) and outcome.BLOCKED
    or nil
end

---@param this Side
---@return integer
local function still_following(this)
  local is_mutual = redis.call("ZSCORE", this.me.base .. "mutual", this.other)
  return outcome.UNCHANGED + outcome.IS_FOLLOWING + (is_mutual and outcome.IS_MUTUAL or 0)
end

--- A follow of a private account, or an imported request.
---@param this Side
---@param at string
---@return integer
function decide.request(this, at)
  local refusal = follow_refusal(this)
  if refusal then
    return refusal
  elseif redis.call("ZSCORE", this.me.base .. "fans", this.other) then
    return still_following(this)
  end
  local is_new = enter(this, "requests", at)
  if is_new then
    local alerts = side.may_alert(this, "withdrew")
    if alerts then
      side.alert(this, "q")
    end
    side.report(this, "request", alerts)
  end
  return changed_if(is_new) + outcome.IS_REQUESTED
end

--- For a new fan, also returns the view, which saves reading back what was just written.
---@param this Side
---@param at string
---@return integer, View?
function decide.follow(this, at)
  if this.me.is_private and not this.is_import then
    return decide.request(this, at)
  end
  local refusal = follow_refusal(this)
  if refusal then
    return refusal
  end
  local is_new, is_mutual = side.add_fan(this, at)
  if not is_new then
    return still_following(this)
  end
  local result = outcome.CHANGED + outcome.IS_FOLLOWING + (is_mutual and outcome.IS_MUTUAL or 0)
  if this.tie then
    return result
  end
  plain_view.fan_at, plain_view.is_one_way = at, not is_mutual
  return result, plain_view
end

---@param this Side
---@return integer
function decide.unfollow(this)
  return changed_if(this.me.is_live and (side.withdraw(this) or side.drop_fan(this)))
end

---@param this Side
---@return integer
function decide.remove_fan(this)
  return changed_if(side.drop_fan(this))
end

---@param this Side
---@param at string
---@return integer
function decide.accept(this, at)
  return changed_if(side.since(this, "requests") and side.add_fan(this, at))
end

---@param this Side
---@return integer
function decide.reject(this)
  return changed_if(side.remove(this, "requests"))
end

---@param this Side
---@param at string
---@return integer
function decide.block(this, at)
  local is_new = enter(this, "blocked", at)
  if is_new then
    side.cut(this)
  end
  return changed_if(is_new)
end

---@param this Side
---@return integer
function decide.unblock(this)
  return changed_if(side.remove(this, "blocked"))
end

---@param this Side
---@param at string
---@return integer
function decide.mute(this, at)
  return changed_if(enter(this, "muted", at))
end

---@param this Side
---@return integer
function decide.unmute(this)
  return changed_if(side.remove(this, "muted"))
end

---@return integer
function decide.settle()
  return outcome.UNCHANGED
end

return decide
