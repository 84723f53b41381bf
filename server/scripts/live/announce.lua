-- A wave (wave.h). Settings: announcements a minute, or 0. Each line is "ID DATA".
-- Returns for each 0 if it went out, -1 for an unknown sender, -2 for a suspended one, or else the
-- milliseconds to wait.
local account = require("lib.account")
local feed = require("lib.feed")
local store = require("lib.store")

local MINUTE_MS = 60000

local per_minute = tonumber(store.arg(1))

--- `announce_at` runs ahead of the clock by what has been used of the minute's allowance.
---@param me Account
---@return number
local function wait_ms(me)
  local used_until = tonumber(redis.call("HGET", me.key, "announce_at")) or 0
  used_until = math.max(used_until, store.now_ms) + MINUTE_MS / per_minute
  local excess = math.floor(used_until - store.now_ms - MINUTE_MS)
  if excess <= 0 then
    redis.call("HSET", me.key, "announce_at", store.digits(used_until))
  end
  return math.max(excess, 0)
end

local results = {}
for id, data in store.arg(2):gmatch("(%S+) ([^\n]+)") do
  local me = account.open(id)
  local result = not me.is_live and -1 or me.is_suspended and -2 or per_minute > 0 and wait_ms(me)
  if not result or result == 0 then
    feed.announce(id, data)
  end
  results[#results + 1] = result or 0
end
return feed.send(results)
