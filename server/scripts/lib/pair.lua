-- A change between two accounts, as steps that each touch one account's keys: admit on the
-- mirroring side, decide on the owning side, then mirror until neither side has more to say.
-- graph/change.lua runs them all at once, and graph/step.lua one at a time.
local account = require("lib.account")
local decide = require("lib.decide")
local feed = require("lib.feed")
local limits = require("lib.limits")
local mend = require("lib.mend")
local mirror = require("lib.mirror")
local outcome = require("lib.outcome")
local side = require("lib.side")
local store = require("lib.store")

local pair = {}

---@class Change
---@field kind string a function of lib/decide.lua
---@field actor string
---@field target string
---@field is_import boolean
---@field is_by_backend boolean no token has shown that the actor is not suspended
---@field is_targets boolean the target decides it
---@field detail string an import's time or 0, or else the feed's line for the actor

local DECIDED_BY_TARGET = { follow = true, request = true, unfollow = true }
local NEEDS_TARGET = { block = true, mute = true }

-- Making tables is a large part of a change's cost, so one change after another uses these.
local change_in_hand, sides = {}, { [true] = {}, [false] = {} }

--- Reads the line at `position`: kind, actor, target, mode and detail, each ending in a NUL. The
--- mode is "i" for an import and "b" for the backend. Also returns where the next line starts.
---@param lines string
---@param position integer
---@return Change, integer
function pair.read(lines, position)
  local change = change_in_hand
  local mode
  change.kind, change.actor, change.target, mode, change.detail, position =
    struct.unpack("sssss", lines, position)
  change.is_import, change.is_by_backend = mode == "i", mode == "b"
  change.is_targets = DECIDED_BY_TARGET[change.kind] or false
  return change, position + 1
end

---@param change Change
---@param is_owner boolean
---@param owner? Side on one Redis, where both sides have a tie or neither has
---@return Side
function pair.open(change, is_owner, owner)
  local this, is_settling = sides[is_owner], change.kind == "settle"
  local has_no_tie = owner and not owner.tie and not is_settling
  if is_owner == change.is_targets then
    local me = account.open(change.target, is_owner)
    side.open(this, me, change.actor, change.is_import, has_no_tie)
  else
    side.open(this, account.open(change.actor), change.target, change.is_import, has_no_tie)
  end
  if is_settling then
    mend(this)
  end
  return this
end

---@param change Change
---@param me Account
---@return integer|nil
local function actor_refusal(change, me)
  if not me.is_live then
    return outcome.UNKNOWN_ACTOR
  elseif change.is_by_backend and me.is_suspended then
    return outcome.SUSPENDED
  end
end

--- Has the actor's other connections told of the new relation.
---@param change Change
---@param this Side the actor's
local function tell_actor(change, this)
  if not change.is_import then
    feed.tell(change.actor, change.detail)
    this.has_told = true
  end
end

---@param result integer
---@return boolean
function pair.is_change(result)
  return result % outcome.IS_FOLLOWING == outcome.CHANGED
end

--- Returns a refusal, or nil.
---@param change Change
---@param this Side the mirroring side
---@return integer|nil
function pair.admit(change, this)
  if not change.is_targets then
    return NEEDS_TARGET[change.kind] and not this.me.is_live and outcome.UNKNOWN_TARGET or nil
  end
  local refusal = actor_refusal(change, this.me)
  if refusal or change.kind ~= "follow" then
    return refusal
  elseif this.tie and side.has_block(this) then
    return outcome.BLOCKED
  elseif limits.are_set and not change.is_import then
    return limits.admit(this)
  end
end

--- Returns the outcome, and the view if it is already at hand.
---@param change Change
---@param this Side the owning side
---@return integer, View?
function pair.decide(change, this)
  if not change.is_targets and change.kind ~= "settle" then
    local refusal = actor_refusal(change, this.me)
    if refusal then
      return refusal
    elseif not store.is_cluster and not account.open(change.target).is_live then
      -- Its edges only wait to be erased, and no webhook may follow its `delete`.
      return outcome.UNCHANGED
    end
  end
  local at = change.is_import and change.detail ~= "0" and change.detail or store.now_ms_text
  local result, view = decide[change.kind](this, at)
  if not change.is_targets and pair.is_change(result) then
    tell_actor(change, this)
  end
  return result, view
end

--- The mirroring side's step after a decision. `view` is nil if a later one has overtaken it.
--- Returns whether to answer, and whether the two are mutual.
---@param change Change
---@param this Side
---@param view View|nil
---@param is_changed boolean
---@return boolean, boolean?
function pair.conclude(change, this, view, is_changed)
  if limits.are_set and change.kind == "follow" and not change.is_import then
    limits.charge(this, is_changed)
  end
  local answers, is_mutual
  if view then
    answers, is_mutual = mirror.apply(this, view, is_changed and change.kind or "settle")
  end
  if is_changed and change.is_targets then
    tell_actor(change, this)
  end
  -- These two need both directions in step, so their view is answered even if it was overtaken.
  return answers or change.kind == "settle" or is_changed and change.kind == "block", is_mutual
end

return pair
