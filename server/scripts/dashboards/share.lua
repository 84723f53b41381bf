-- Arguments: the owner, 1 if that is a person, the most shares, the new id, its grant as JSON.
-- Returns "ok", "unknown" for an owner who is gone, or "full".
local store = require("lib.store")

local owner, is_person, most = store.arg(1), store.arg(2) == "1", tonumber(store.arg(3))
local id, grant = store.arg(4), store.arg(5)

if is_person and redis.call("HGET", store.key(owner, "user"), "state") ~= "live" then
  return "unknown"
end
if redis.call("ZCARD", store.key(owner, "shares")) >= most then
  return "full"
end
redis.call("ZADD", store.key(owner, "shares"), store.now_ms_text, id)
redis.call("HSET", store.key(owner, "grants"), id, grant)
return "ok"
