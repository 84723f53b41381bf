-- How many a user may follow, in a day and in all. On Cluster a follow is admitted before it is
-- decided, so it holds an intent meanwhile, which counts against both limits.
local outcome = require("lib.outcome")
local side = require("lib.side")
local store = require("lib.store")

local limits = {}

local DAY_MS = 24 * 3600 * 1000
local INTENT_MS = 10000

-- Both change scripts have these as their first argument. 0 is no limit.
local per_day, in_all = store.arg(1):match("(%d+) (%d+)")
per_day, in_all = tonumber(per_day), tonumber(in_all)

limits.are_set = per_day > 0 or in_all > 0

--- A day starts with its first follow. Returns its start, and the follows so far.
---@param me Account
---@return number, number
local function today(me)
  local fields = redis.call("HMGET", me.key, "quota_start", "quota_used")
  local start = tonumber(fields[1]) or 0
  if store.now_ms - start >= DAY_MS then
    return store.now_ms, 0
  end
  return start, tonumber(fields[2])
end

--- Returns a refusal, or nil.
---@param this Side
---@return integer|nil
function limits.admit(this)
  local me = this.me
  if redis.call("ZSCORE", me.base .. "follow", this.other) or side.since(this, "sent") then
    return nil
  end
  local intents, held = me.base .. "intents", 0
  if store.is_cluster and not redis.call("ZSCORE", intents, this.other) then
    held = redis.call("ZCOUNT", intents, store.now_ms_text, "+inf")
  end
  local followed = redis.call("ZCARD", me.base .. "follow") + redis.call("ZCARD", me.base .. "sent")
  if in_all > 0 and followed + held >= in_all then
    return outcome.FOLLOWS_TOO_MANY
  end
  local start, used = today(me)
  if per_day > 0 and used + held >= per_day then
    return outcome.OVER_QUOTA + outcome.RETRY_MS * (start + DAY_MS - store.now_ms)
  end
  if store.is_cluster then
    redis.call("ZADD", intents, store.digits(store.now_ms + INTENT_MS), this.other)
    redis.call("PEXPIRE", intents, INTENT_MS)
  end
end

--- Ends an admitted follow.
---@param this Side
---@param was_made boolean
function limits.charge(this, was_made)
  local me = this.me
  if store.is_cluster then
    redis.call("ZREM", me.base .. "intents", this.other)
  end
  if was_made and per_day > 0 and me.is_live then
    local start, used = today(me)
    redis.call("HSET", me.key, "quota_start", store.digits(start), "quota_used", used + 1)
  end
end

return limits
