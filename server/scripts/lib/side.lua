-- One account's side of a pair: the steps that change its sets, each with its alert and webhook.
-- Nothing here touches the other account's keys.
--
-- A pair has a tie once it has had anything but plain follows: a request, a block, a mute or an
-- edge that ended. Without one, those sets need not be looked at. Ties also lead from a deleted
-- account to everyone who holds a trace of it.
local account = require("lib.account")
local feed = require("lib.feed")
local inbox = require("lib.inbox")
local outbox = require("lib.outbox")
local store = require("lib.store")

local side = {}

local QUIET_MS = 24 * 3600 * 1000

---@class Tie
---@field left number when the other last stopped being a fan
---@field parted number when the two last stopped being mutual
---@field withdrew number when the other last withdrew a request

---@class Side
---@field me Account
---@field other string
---@field tie Tie|false
---@field is_import boolean sends no alert and no webhook
---@field is_changed boolean
---@field has_told boolean a line is out that makes workers reread the account

---@param me Account
---@param other string
---@return Tie|false
function side.read_tie(me, other)
  local text = redis.call("HGET", me.base .. "ties", other)
  if not text then
    return false
  end
  local left, parted, withdrew = text:match("(%d+) (%d+) (%d+)")
  return { left = tonumber(left), parted = tonumber(parted), withdrew = tonumber(withdrew) }
end

---@param this Side is filled in
---@param me Account
---@param other string
---@param is_import boolean
---@param has_no_tie? boolean known from the other side
---@return Side
function side.open(this, me, other, is_import, has_no_tie)
  this.me, this.other, this.is_import = me, other, is_import
  this.tie = not has_no_tie and me.is_tied and side.read_tie(me, other)
  this.is_changed, this.has_told = false, false
  return this
end

---@param this Side
function side.close(this)
  if not this.has_told and this.is_changed then
    feed.changed(this.me.id)
  end
end

--- Makes sure that there is a tie, and sets one of its times to now.
---@param this Side
---@param moment? "left"|"parted"|"withdrew"
function side.note(this, moment)
  if this.tie and not moment then
    return
  end
  local me, tie = this.me, this.tie or { left = 0, parted = 0, withdrew = 0 }
  if moment then
    tie[moment] = store.now_ms
  end
  this.tie = tie
  local text = string.format("%d %d %d", tie.left, tie.parted, tie.withdrew)
  redis.call("HSET", me.base .. "ties", this.other, text)
  if not me.is_tied then
    me.is_tied = true
    redis.call("HSET", me.key, "tied", "1")
  end
end

--- The time at which the other entered one of the sorted sets that only a tied pair uses.
---@param this Side
---@param name "requests"|"sent"|"blocked"|"muted"
---@return string|false
function side.since(this, name)
  return this.tie and redis.call("ZSCORE", this.me.base .. name, this.other)
end

--- Takes the other out of a sorted set, and returns whether it was there.
---@param this Side
---@param name string
---@return boolean
function side.remove(this, name)
  local was_there = redis.call("ZREM", this.me.base .. name, this.other) == 1
  this.is_changed = this.is_changed or was_there
  return was_there
end

--- Whether either of the two blocks the other, as far as this side knows.
---@param this Side
---@return boolean
function side.has_block(this)
  return this.tie and (side.since(this, "blocked") ~= false
    or redis.call("SISMEMBER", this.me.base .. "blockers", this.other) == 1)
end

--- Whether to alert: not for an import, a mute, or a repeat within a day of `moment`.
---@param this Side
---@param moment? "left"|"parted"|"withdrew"
---@return boolean
function side.may_alert(this, moment)
  if this.is_import then
    return false
  end
  local tie = this.tie
  if tie and (moment and store.now_ms - tie[moment] < QUIET_MS or side.since(this, "muted")) then
    return false
  end
  return store.is_person(this.me.id)
end

---@param this Side
---@param kind "f"|"m"|"q"|"a"
---@param fans? string
function side.alert(this, kind, fans)
  inbox.push(this.me, kind, this.other, fans)
  this.has_told = true
end

--- Records a webhook from the other to this account, so that a pair's webhooks share one outbox.
---@param this Side
---@param kind string
---@param was_alerted boolean
function side.report(this, kind, was_alerted)
  if store.webhook_backlog > 0 and not this.is_import then
    outbox.add(kind, this.other, this.me.id, store.now_ms_text, was_alerted)
  end
end

--- Each side finds "now mutual" from its own two sets, in whichever step completes the pair.
---@param this Side
---@param fan_at string
---@param follow_at string
---@param is_deciding boolean
function side.join_mutual(this, fan_at, follow_at, is_deciding)
  local at = tonumber(fan_at) > tonumber(follow_at) and fan_at or follow_at
  if redis.call("ZADD", this.me.base .. "mutual", at, this.other) == 0 then
    return
  end
  this.is_changed = true
  local alerts = side.may_alert(this, "parted")
  if alerts then
    side.alert(this, "m")
  end
  -- One side reports. On Cluster two follows can cross, so that neither completes when decided.
  local reports = is_deciding
  if store.is_cluster then
    reports = redis.sha1hex(this.me.id) < redis.sha1hex(this.other)
  end
  if reports then
    side.report(this, "mutual", alerts)
  end
end

---@param this Side
function side.leave_mutual(this)
  if side.remove(this, "mutual") then
    side.note(this, "parted")
  end
end

--- Returns whether the fan is new, and if so whether the two are now mutual.
---@param this Side
---@param at string
---@return boolean, boolean?
function side.add_fan(this, at)
  local me, other = this.me, this.other
  local fans = me.base .. "fans"
  if redis.call("ZADD", fans, "NX", at, other) == 0 then
    return false
  end
  this.is_changed = true
  if this.tie then
    side.remove(this, "requests")
  end
  local alerts = side.may_alert(this, "left")
  if alerts then
    side.alert(this, "f", store.digits(redis.call("ZCARD", fans)))
  end
  side.report(this, "follow", alerts)
  account.recount_later(me)
  local follow_at = redis.call("ZSCORE", me.base .. "follow", other)
  if follow_at then
    side.join_mutual(this, at, follow_at, true)
  end
  return true, follow_at ~= false
end

---@param this Side
---@return boolean was_fan
function side.drop_fan(this)
  if not side.remove(this, "fans") then
    return false
  end
  side.note(this, "left")
  side.leave_mutual(this)
  side.report(this, "unfollow", false)
  account.recount_later(this.me)
  return true
end

--- Ends the other's request on its own behalf, and returns whether there was one.
---@param this Side
---@return boolean
function side.withdraw(this)
  local had_asked = this.tie and side.remove(this, "requests")
  if had_asked then
    side.note(this, "withdrew")
  end
  return had_asked
end

--- What a block does on each side.
---@param this Side
function side.cut(this)
  side.drop_fan(this)
  side.remove(this, "requests")
  side.remove(this, "follow")
  side.remove(this, "sent")
  inbox.purge(this.me, this.other)
end

--- Removes every trace of the other.
---@param this Side
function side.forget(this)
  local me, other = this.me, this.other
  if side.remove(this, "fans") then
    account.recount_later(me)
  end
  for _, name in ipairs({ "follow", "mutual", "requests", "sent", "blocked", "muted" }) do
    side.remove(this, name)
  end
  redis.call("SREM", me.base .. "blockers", other)
  redis.call("SREM", me.base .. "muters", other)
  redis.call("HDEL", me.base .. "ties", other)
  this.tie = false
  if me.is_live then
    inbox.purge(me, other)
  end
end

return side
