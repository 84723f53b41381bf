-- Names some of those who still hold a trace of a deleted account, and keeps the job journalled.
-- Arguments: the id, how many to name, the cursor in its ties.
-- Returns {the journal entry's stamp, the next cursor, {id, ...}}, or just {stamp} when it is done.
local journal = require("lib.journal")
local store = require("lib.store")

local id, count, cursor = store.arg(1), tonumber(store.arg(2)), store.arg(3)

-- Removing first lets the job go on in a full Redis.
redis.call("ZREM", journal.pending, "erase " .. id .. " ")
local stamp = journal.add("erase", id)
if redis.call("HGET", store.key(id, "user"), "state") ~= "gone" then
  return { stamp }
end

for _, name in ipairs({ "fans", "follow" }) do
  local others = redis.call("ZRANGE", store.key(id, name), 0, count - 1)
  if #others > 0 then
    return { stamp, cursor, others }
  end
end

local ties = store.key(id, "ties")
if redis.call("EXISTS", ties) == 0 then
  return { stamp }
end
local found, others = redis.call("HSCAN", ties, cursor, "COUNT", count), {}
for index = 1, #found[2], 2 do
  others[#others + 1] = found[2][index]
end
return { stamp, found[1], others }
