-- Arguments: the worker's token; how long to hold the lease in ms, or 0 to give it up.
-- Returns 1 unless another worker holds it.
local store = require("lib.store")

local key, token, duration = store.area_key("site", "webhook_lease"), store.arg(1), store.arg(2)

if (redis.call("GET", key) or token) ~= token then
  return 0
end
-- After a removal Redis lets a script write even when it is full, and delivering makes room.
redis.call("DEL", key)
if duration ~= "0" then
  redis.call("SET", key, token, "PX", duration)
end
return 1
