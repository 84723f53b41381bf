-- Whether a built-in token holds.
--
-- Arguments: id, the token's digest.
-- Result: {"ok", "revoked" or "suspended"}.
local store = require("lib.store")

local id = store.arg(1)

if not redis.call("ZSCORE", store.key(id, "tokens"), store.arg(2)) then
  return { "revoked" }
end
return { redis.call("HGET", store.key(id, "user"), "suspended") and "suspended" or "ok" }
