-- Cluster only: makes a heading's account agree with the catalog, unless a later reading of the
-- catalog has got here first.
-- Arguments: the heading; its name, or "" if it is deleted; when that was read, in µs. Returns nil.
local feed = require("lib.feed")
local heading = require("lib.heading")
local journal = require("lib.journal")
local store = require("lib.store")

local id, name, read_at = unpack(store.args(1))
local key = store.key(id, "user")
local state, version = unpack(redis.call("HMGET", key, "state", "version"))

if name == "" then
  heading.mirror(id, false)
elseif state ~= "gone" and tonumber(version or 0) < tonumber(read_at) then
  heading.mirror(id, name)
  redis.call("HSET", key, "version", read_at)
  -- A failover may yet take the heading out of the catalog, and its journal entry with it.
  journal.add_finished("heading", id, id)
end
return feed.send(false)
