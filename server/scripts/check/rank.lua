-- Arguments: an id. Returns {an empty trail, its score in the ranking}.
local ranking = require("lib.ranking")
local store = require("lib.store")

return { {}, redis.call("ZSCORE", ranking.key, store.arg(1)) }
