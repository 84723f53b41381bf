-- What the indexes should hold for each user.
--
-- Arguments for each: id, and a handle to give up because another user has it, or "".
-- Result for each: {created, handle}, with "" for what there is none of.
local feed = require("lib.feed")
local store = require("lib.store")

return feed.send(store.each(0, 1, function(id, lost)
  local key = store.key(id, "user")
  local state, created, handle = unpack(redis.call("HMGET", key, "state", "created", "handle"))
  if state ~= "live" or not store.is_person(id) then
    return { "", "" }
  end
  if handle == lost then
    redis.call("HDEL", key, "username", "handle")
    feed.profile(id)
    handle = false
  end
  return { created or "0", handle or "" }
end))
