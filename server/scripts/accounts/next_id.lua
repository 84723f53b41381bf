-- Hands out ids. A Redis that restarts or fails over may have lost the counter's newest steps, so
-- the counter then leaps by more than can have been handed out: one id for each millisecond since
-- its last surviving step, and a margin for clocks that differ.
--
-- Arguments: the Redis's incarnation, or "" for one that loses nothing; how many ids to take, where
--   0 only starts the counter.
-- Result: the last id taken.
local directory = require("lib.directory")
local store = require("lib.store")

local MARGIN = 100000

local epoch, count = store.arg(1), tonumber(store.arg(2))
if epoch ~= "" then
  -- The node's own word is current even if the caller has not yet heard of a failover.
  local info = redis.pcall("INFO", "replication")
  epoch = type(info) == "string" and info:match("master_replid:(%x+)") or epoch
end

local known, stepped_ms = unpack(redis.call("HMGET", directory.ids, "epoch", "at"))
if known and count == 0 then
  return 0
end
if known and known ~= epoch then
  count = count + MARGIN + math.max(store.now_ms - tonumber(stepped_ms), 0)
end
redis.call("HSET", directory.ids, "epoch", epoch, "at", store.now_ms_text)
return redis.call("HINCRBY", directory.ids, "last", store.digits(count))
