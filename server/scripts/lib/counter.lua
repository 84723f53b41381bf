-- Counters of ids, as fields of a hash. A Redis that restarts or fails over may have lost their
-- newest steps, so they then leap by more than can have been handed out: one id for each
-- millisecond since the last surviving step, and a margin for clocks that differ.
local store = require("lib.store")

local counter = {}

local MARGIN = 100000

--- Call it before each step.
---@param key string
---@param fields string[] every counter in the hash
---@param incarnation string stands in where Redis keeps INFO from scripts
function counter.prepare(key, fields, incarnation)
  local epoch = ""
  if not store.is_private then
    -- The node's own word is current even if the caller has not yet heard of a failover.
    local info = redis.pcall("INFO", "replication")
    epoch = type(info) == "string" and info:match("master_replid:(%x+)") or incarnation
  end
  local known, stepped_ms = unpack(redis.call("HMGET", key, "epoch", "at"))
  redis.call("HSET", key, "epoch", epoch, "at", store.now_ms_text)
  if known and known ~= epoch then
    local leap = MARGIN + math.max(store.now_ms - tonumber(stepped_ms), 0)
    for _, field in ipairs(fields) do
      redis.call("HINCRBY", key, field, store.digits(leap))
    end
  end
end

return counter
