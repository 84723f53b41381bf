-- An account's fans over time: one string of 8-byte samples, oldest first. A sample is a minute and
-- the count at its end, and is written only for a minute in which the count changed.
local store = require("lib.store")

local history = {}

local SAMPLE, SAMPLE_BYTES = ">I4I4", 8
local HOUR, DAY = 60, 1440
local MINUTES_KEPT, HOURS_KEPT, DAYS_KEPT = 1500, 31 * 24, 730
-- Above the sum of the three, so that thinning is rare.
local THIN_AT = 3200

local this_minute = math.floor(store.now_ms / 60000)
-- Thinning takes about a millisecond. An account that misses its turn gets one with a later sample.
local thinnings_left = 2

---@param samples string
---@return integer
function history.count(samples)
  return math.floor(#samples / SAMPLE_BYTES)
end

--- The minute and the fans of a sample.
---@param samples string
---@param index integer
---@return integer, integer
function history.sample(samples, index)
  local minute, fans = struct.unpack(SAMPLE, samples, (index - 1) * SAMPLE_BYTES + 1)
  return minute, fans
end

--- Keeps each recent sample, then the last of each hour, then the last of each day.
---@param samples string
---@return string
local function thin(samples)
  local kept, days, later = {}, 0, math.huge
  for index = history.count(samples), 1, -1 do
    local minute = history.sample(samples, index)
    local age = this_minute - minute
    local step = age <= MINUTES_KEPT and 1 or age <= HOURS_KEPT * HOUR and HOUR or DAY
    if math.floor(minute / step) ~= math.floor(later / step) then
      days = days + (step == DAY and 1 or 0)
      if days > DAYS_KEPT then
        break
      end
      kept[#kept + 1] = samples:sub((index - 1) * SAMPLE_BYTES + 1, index * SAMPLE_BYTES)
    end
    later = minute
  end
  local oldest_first = {}
  for index = 1, #kept do
    oldest_first[index] = kept[#kept + 1 - index]
  end
  return table.concat(oldest_first)
end

---@param id string
---@param fans integer
function history.record(id, fans)
  local key = store.key(id, "history")
  local last = redis.call("GETRANGE", key, -SAMPLE_BYTES, -1)
  local last_minute, last_fans = 0, 0
  if #last == SAMPLE_BYTES then
    last_minute, last_fans = history.sample(last, 1)
  end
  if fans == last_fans then
    return
  end
  -- Also when the clock has gone back, so that minutes always rise.
  if last_minute >= this_minute then
    local offset = redis.call("STRLEN", key) - SAMPLE_BYTES
    redis.call("SETRANGE", key, offset, struct.pack(SAMPLE, last_minute, fans))
    return
  end
  local length = redis.call("APPEND", key, struct.pack(SAMPLE, this_minute, fans))
  if length >= THIN_AT * SAMPLE_BYTES and thinnings_left > 0 then
    thinnings_left = thinnings_left - 1
    redis.call("SET", key, thin(redis.call("GET", key)))
  end
end

return history
