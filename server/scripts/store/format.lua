-- Arguments: this version's format, 1 to record it in a new store.
-- Returns the store's format, or nil if it had none.
local store = require("lib.store")

local meta = store.area_key("site", "meta")
local format = redis.call("HGET", meta, "format")
if not format and store.arg(2) == "1" then
  redis.call("HSET", meta, "format", store.arg(1))
end
return format
