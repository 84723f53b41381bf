-- Removes pending entries, unless they have been written again since.
-- Arguments: 1 to keep them among the recent ones on Cluster, then entry and stamp for each.
local journal = require("lib.journal")
local store = require("lib.store")

local keeps = store.is_cluster and store.arg(1) == "1"

store.each(1, 1, function(entry, stamp)
  if tonumber(redis.call("ZSCORE", journal.pending, entry)) == tonumber(stamp) then
    redis.call("ZREM", journal.pending, entry)
    if keeps then
      redis.call("ZADD", journal.recent, "GT", stamp, entry)
    end
  end
end)
