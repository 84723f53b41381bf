-- Reads profiles for the cache.
--
-- Arguments: whether --profile-url is set, then ids.
-- Result for each: the row that profile_row.h describes.
local profile = require("lib.profile")
local store = require("lib.store")

local has_backend = store.arg(1) == "1"

return store.each(1, 0, function(id)
  return profile.read(id, has_backend)
end)
