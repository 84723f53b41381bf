-- Counts one login or sign-up from an address, and looks the username up.
--
-- Arguments: the key of the address's counter, the limit or 0, the window in ms, a handle or "",
--   and whether the attempt is free when the handle has an owner.
-- Result: {ms to wait or 0, the handle's owner}.
local directory = require("lib.directory")
local store = require("lib.store")

local counter, limit, window_ms = store.arg(1), tonumber(store.arg(2)), store.arg(3)
local owner = store.arg(4) ~= "" and directory.owner(store.arg(4)) or false

if limit == 0 or (owner and store.arg(5) == "1") then
  return { 0, owner }
end
if (tonumber(redis.call("GET", counter)) or 0) >= limit then
  return { math.max(redis.call("PTTL", counter), 1), false }
end
if redis.call("INCR", counter) == 1 then
  redis.call("PEXPIRE", counter, window_ms)
end
return { 0, owner }
