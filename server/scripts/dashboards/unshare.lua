-- Arguments: the owner, the share's id. Returns 1 if there was such a share.
local feed = require("lib.feed")
local store = require("lib.store")

local owner, id = store.arg(1), store.arg(2)

redis.call("ZREM", store.key(owner, "shares"), id)
local removed = redis.call("HDEL", store.key(owner, "grants"), id)
if removed == 1 then
  feed.recheck(owner)
end
return feed.send(removed)
