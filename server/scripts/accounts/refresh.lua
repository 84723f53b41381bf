-- Drops a fetched profile. `refreshed` keeps an answer that is on its way from putting it back.
--
-- Arguments: id.
local feed = require("lib.feed")
local store = require("lib.store")

local id = store.arg(1)
local key = store.key(id, "user")

redis.call("UNLINK", store.key(id, "profile"))
if redis.call("HGET", key, "state") == "live" then
  redis.call("HSET", key, "refreshed", store.now_us_text)
end
feed.profile(id)
return feed.send(1)
