-- Replaces the password that was checked, and revokes every token but the caller's.
--
-- Arguments: id, the old hash, the new hash, the digest of the caller's token or "".
-- Result: 1, or 0 if the password has changed meanwhile.
local feed = require("lib.feed")
local store = require("lib.store")
local tokens = require("lib.tokens")

local id = store.arg(1)
local key = store.key(id, "user")

if redis.call("HGET", key, "password") ~= store.arg(2) then
  return 0
end
redis.call("HSET", key, "password", store.arg(3))
redis.call("HDEL", key, "guess_start", "guesses")
tokens.revoke_others(id, store.arg(4))
return feed.send(1)
