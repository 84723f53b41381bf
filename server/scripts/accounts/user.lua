-- One profile with its counts.
--
-- Arguments: id, whether --profile-url is set.
-- Result: {the row that profile_row.h describes, fans, following, mutuals}.
local profile = require("lib.profile")
local store = require("lib.store")

local id = store.arg(1)

return {
  profile.read(id, store.arg(2) == "1"),
  redis.call("ZCARD", store.key(id, "fans")),
  redis.call("ZCARD", store.key(id, "follow")),
  redis.call("ZCARD", store.key(id, "mutual")),
}
