-- Updates the set of users who are connected to one worker, and renews its lease.
-- Arguments: the worker's tag, 1 to start the set afresh, then "+ID" or "-ID" for each change.
-- Returns 0 if the set had lapsed, so that the worker must send it whole.
local store = require("lib.store")

local LEASE_MS = 10000

local worker, is_fresh = store.arg(1), store.arg(2) == "1"
local workers = store.area_key("site", "workers")
local users = store.area_key("site", "online:" .. worker)

redis.call("ZREMRANGEBYSCORE", workers, "-inf", store.now_ms_text)
if is_fresh then
  redis.call("UNLINK", users)
elseif not redis.call("ZSCORE", workers, worker) then
  return 0
end
for _, change in ipairs(store.args(3)) do
  redis.call(change:sub(1, 1) == "+" and "SADD" or "SREM", users, change:sub(2))
end
redis.call("ZADD", workers, store.digits(store.now_ms + LEASE_MS), worker)
redis.call("PEXPIRE", workers, LEASE_MS)
redis.call("PEXPIRE", users, LEASE_MS)
return 1
