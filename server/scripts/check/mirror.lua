-- Looks for one account in one key of another.
-- Items: an id, the key's name, the other. The name "user" asks only whether the id lives.
-- Returns for each the time, or else some text, if it is there.
local store = require("lib.store")

return store.each(0, 2, function(id, name, other)
  local key = store.key(id, name)
  if name == "user" then
    return redis.call("HGET", key, "state") == "live" and "live"
  elseif name == "ties" then
    return redis.call("HGET", key, other)
  elseif name == "blockers" or name == "muters" then
    return redis.call("SISMEMBER", key, other) == 1 and other
  end
  return redis.call("ZSCORE", key, other)
end)
