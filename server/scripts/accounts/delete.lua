-- Deletes a person. On Cluster the indexes are settled afterwards.
--
-- Arguments: id.
-- Result: {the handle that it had or ""}, and on Cluster the journal's stamp; nil if not live.
local directory = require("lib.directory")
local erase = require("lib.erase")
local feed = require("lib.feed")
local journal = require("lib.journal")
local store = require("lib.store")
local tokens = require("lib.tokens")

local id = store.arg(1)
local state, handle = unpack(redis.call("HMGET", store.key(id, "user"), "state", "handle"))

if state ~= "live" then
  return false
end
local result = { handle or "" }
-- First, because a script that starts by removing may go on when Redis is full.
erase.begin(id)
tokens.revoke_issued(id)
if store.is_cluster then
  result[2] = journal.add("listing", id, result[1])
else
  directory.remove(id)
  directory.release(id, result[1])
end
return feed.send(result)
