-- Arguments: the caller, or "" for the backend. Items: an id.
-- Returns each account's fans now, or 0 if the caller's ranking must not show it.
local ranking = require("lib.ranking")
local store = require("lib.store")

local caller = store.arg(1)

---@param id string
---@return boolean
local function is_across_block(id)
  return redis.call("ZSCORE", store.key(id, "blocked"), caller) ~= false
    or redis.call("SISMEMBER", store.key(id, "blockers"), caller) == 1
end

return store.each(1, 0, function(id)
  if caller ~= "" and is_across_block(id) then
    return 0
  end
  return (ranking.score(id))
end)
