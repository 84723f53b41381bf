-- Items: an id. Returns for each "live", or nil if it is deleted or unknown.
local store = require("lib.store")

return store.each(0, 0, function(id)
  return redis.call("HGET", store.key(id, "user"), "state") == "live" and "live"
end)
