-- Revokes one token of a user, or all.
--
-- Arguments: id, whether the app has its own login, whether to revoke all, and the digest and
--   expiry of the caller's own token, or "" and 0.
-- Result: 0 for a built-in account that does not exist, else 1.
local feed = require("lib.feed")
local store = require("lib.store")
local tokens = require("lib.tokens")

local REVOKED_MAX = 1000

local id, digest = store.arg(1), store.arg(4)
local is_app_login, is_everywhere = store.arg(2) == "1", store.arg(3) == "1"
local key = store.key(id, "tokens")
local state = redis.call("HGET", store.key(id, "user"), "state")

if not is_app_login then
  if state ~= "live" then
    return 0
  elseif is_everywhere then
    redis.call("UNLINK", key)
  else
    redis.call("ZREM", key, digest)
  end
else
  -- Too many to remember: the time covers them all.
  if redis.call("ZCARD", key) >= REVOKED_MAX then
    redis.call("UNLINK", key)
    is_everywhere = true
  end
  -- Also for a user who has never been here, but may hold a token.
  if is_everywhere then
    tokens.revoke_issued(id)
  end
  if digest ~= "" and state == "live" then
    tokens.add(id, digest, store.arg(5))
  end
end
feed.recheck(id)
return feed.send(1)
