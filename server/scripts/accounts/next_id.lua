-- Hands out ids.
--
-- Arguments: the Redis's incarnation; how many ids to take, where 0 only starts the counter.
-- Result: the last id taken.
local counter = require("lib.counter")
local directory = require("lib.directory")
local store = require("lib.store")

local count = store.arg(2)
if count == "0" and redis.call("HEXISTS", directory.ids, "epoch") == 1 then
  return 0
end
counter.prepare(directory.ids, { "last" }, store.arg(1))
return redis.call("HINCRBY", directory.ids, "last", count)
