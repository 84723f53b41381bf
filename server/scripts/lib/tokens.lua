-- An account's `tokens`: digests, scored by when they expire. With built-in accounts these are the
-- tokens that hold. With the app's own login they are the ones that were revoked.
local feed = require("lib.feed")
local store = require("lib.store")

local tokens = {}

--- Returns how many the account now has.
---@param id string
---@param digest string
---@param expires_ms string
---@return integer
function tokens.add(id, digest, expires_ms)
  local key = store.key(id, "tokens")
  redis.call("ZADD", key, expires_ms, digest)
  redis.call("ZREMRANGEBYSCORE", key, "-inf", "(" .. store.now_ms_text)
  local latest = redis.call("ZRANGE", key, -1, -1, "WITHSCORES")[2]
  if latest then
    redis.call("PEXPIREAT", key, store.digits(tonumber(latest)))
  end
  return redis.call("ZCARD", key)
end

--- Revokes every built-in token but `kept`.
---@param id string
---@param kept? string
function tokens.revoke_others(id, kept)
  local key = store.key(id, "tokens")
  local expires_ms = kept and redis.call("ZSCORE", key, kept)
  redis.call("UNLINK", key)
  if expires_ms then
    tokens.add(id, kept, expires_ms)
  end
  feed.recheck(id)
end

--- Revokes every JWT that was issued until now.
---@param id string
function tokens.revoke_issued(id)
  local key = store.key(id, "user")
  local earlier = tonumber(redis.call("HGET", key, "not_before")) or 0
  redis.call("HSET", key, "not_before", store.digits(math.max(store.now_ms, earlier + 1)))
  feed.recheck(id)
end

return tokens
