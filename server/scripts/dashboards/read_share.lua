-- Arguments: the owner, the share's id.
-- Returns {the grant as JSON or nil, 1 if the owner is suspended}.
local store = require("lib.store")

local owner, id = store.arg(1), store.arg(2)

return {
  redis.call("HGET", store.key(owner, "grants"), id),
  redis.call("HEXISTS", store.key(owner, "user"), "suspended"),
}
