-- Repeats the deletion of an account that does not live.
-- Arguments: the id. Returns nothing.
local erase = require("lib.erase")
local feed = require("lib.feed")
local store = require("lib.store")

local id = store.arg(1)
if redis.call("HGET", store.key(id, "user"), "state") ~= "live" then
  erase.begin(id)
end
return feed.send(false)
