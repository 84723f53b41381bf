-- Records how users sign in, unless the store already says.
--
-- Arguments: the mode, the issuer or "", whether to replace what is recorded, the id claim.
-- Result: {mode, issuer, claim} as now recorded.
local store = require("lib.store")

local meta = store.area_key("site", "meta")

if store.arg(3) == "1" or redis.call("HEXISTS", meta, "login") == 0 then
  redis.call("HSET", meta, "login", store.arg(1), "issuer", store.arg(2), "claim", store.arg(4))
end
return redis.call("HMGET", meta, "login", "issuer", "claim")
