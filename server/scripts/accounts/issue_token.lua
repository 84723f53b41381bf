-- Stores a built-in token, if the password that was checked is still the account's.
--
-- Arguments: id, the password's hash, the token's digest, its expiry, the address's digest.
-- Result: "ok", "changed" or "suspended".
local feed = require("lib.feed")
local store = require("lib.store")
local tokens = require("lib.tokens")

local TOKENS_MAX = 100

local id = store.arg(1)
local key = store.key(id, "user")
local password, suspended = unpack(redis.call("HMGET", key, "password", "suspended"))

if password ~= store.arg(2) then
  return "changed"
elseif suspended then
  return "suspended"
end
redis.call("HSET", key, "login_from", store.arg(5))
redis.call("HDEL", key, "guess_start", "guesses")
if redis.call("ZCARD", store.key(id, "tokens")) >= TOKENS_MAX then
  redis.call("ZPOPMIN", store.key(id, "tokens"))
  feed.recheck(id)
end
tokens.add(id, store.arg(3), store.arg(4))
return feed.send("ok")
