-- Leaves work for later; see journal.h.
local store = require("lib.store")

local journal = {}

journal.pending = store.slot .. "pending"
-- Cluster only: finished entries, kept for a while in case a failover undoes part of their work.
journal.recent = store.slot .. "recent"

--- Adds the entry, or makes it young again. Returns its stamp, and whether it is new.
---@param kind string
---@param id string an account in this script's slot
---@param detail? string
---@return string, boolean
function journal.add(kind, id, detail)
  local entry = kind .. " " .. id .. " " .. (detail or "")
  return store.now_us_text, redis.call("ZADD", journal.pending, store.now_us_text, entry) == 1
end

--- Cluster only: records work that needs doing again only if a failover follows soon.
---@param kind string
---@param id string
---@param detail string
function journal.add_finished(kind, id, detail)
  redis.call("ZADD", journal.recent, store.now_us_text, kind .. " " .. id .. " " .. detail)
end

return journal
