-- What the indexes should say of an account.
-- Arguments: the id. Returns {inspect.trail, {state, created, handle, username, name}}.
local inspect = require("lib.inspect")
local journal = require("lib.journal")
local store = require("lib.store")

local id = store.arg(1)

-- On Cluster a pending entry ends in a former handle, so it must be searched for. A slot has few.
local start = "listing " .. id .. " "
local entry = start
local entries = store.is_cluster and redis.call("ZRANGE", journal.pending, 0, 999) or {}
for _, pending in ipairs(entries) do
  if pending:sub(1, #start) == start then
    entry = pending
  end
end

return {
  inspect.trail(entry),
  redis.call("HMGET", store.key(id, "user"), "state", "created", "handle", "username", "name"),
}
