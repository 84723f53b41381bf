-- Arguments: ids.
-- Returns for each 1 if some live worker has a connection of that user.
local store = require("lib.store")

local ids, results = store.args(1), {}
for index = 1, #ids do
  results[index] = 0
end
if #ids > 0 then
  local workers = store.area_key("site", "workers")
  for _, worker in ipairs(redis.call("ZRANGEBYSCORE", workers, store.now_ms_text, "+inf")) do
    local users = store.area_key("site", "online:" .. worker)
    for index, is_there in ipairs(redis.call("SMISMEMBER", users, unpack(ids))) do
      results[index] = math.max(results[index], is_there)
    end
  end
end
return results
