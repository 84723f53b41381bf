-- Reads for `fanwire check`. Nothing here writes.
local journal = require("lib.journal")
local store = require("lib.store")

local inspect = {}

-- In the order of `enum fact`.
local FACTS = {
  { "ZMSCORE", "fans" },
  { "ZMSCORE", "follow" },
  { "ZMSCORE", "requests" },
  { "ZMSCORE", "sent" },
  { "ZMSCORE", "blocked" },
  { "SMISMEMBER", "blockers" },
  { "ZMSCORE", "muted" },
  { "SMISMEMBER", "muters" },
  { "ZMSCORE", "mutual" },
  { "HMGET", "ties" },
}

--- Returns {1 if any of the journal entries is pending, their stamps...}. Finished entries count
--- too, so that two looks differ even if a change was made and undone between them.
---@param ... string
---@return any[]
function inspect.trail(...)
  local pending, is_pending = redis.call("ZMSCORE", journal.pending, ...), 0
  for _, stamp in ipairs(pending) do
    is_pending = stamp and 1 or is_pending
  end
  return { is_pending, pending, store.is_cluster and redis.call("ZMSCORE", journal.recent, ...) }
end

--- Returns {{state, tied}, then for each kind of fact a list with a value for each of `others`}.
---@param id string
---@param others string[]
---@return any[]
function inspect.facts(id, others)
  local facts = { redis.call("HMGET", store.key(id, "user"), "state", "tied") }
  for index, fact in ipairs(FACTS) do
    local key = store.key(id, fact[2])
    facts[index + 1] = redis.call("EXISTS", key) == 1 and redis.call(fact[1], key, unpack(others))
  end
  return facts
end

--- Whom the inbox names, as a set.
---@param id string
---@return table<string, boolean>
function inspect.inbox(id)
  local named = {}
  for _, entry in ipairs(redis.call("LRANGE", store.key(id, "inbox"), 0, -1)) do
    local other = entry:match("^%d+ . %d+ ([^%s{}]+)")
    if other then
      named[other] = true
    end
  end
  return named
end

return inspect
