-- What the ranking and the history should say of an account, and what the history does say.
-- Arguments: the id.
-- Returns {inspect.trail, its score, its fans if it lives, the fans last recorded, `stale`}.
local history = require("lib.history")
local inspect = require("lib.inspect")
local ranking = require("lib.ranking")
local store = require("lib.store")

local id = store.arg(1)
local score, fans = ranking.score(id)
local last, recorded = redis.call("GETRANGE", store.key(id, "history"), -8, -1), 0
if history.count(last) == 1 then
  recorded = select(2, history.sample(last, 1))
end
local stale = redis.call("HGET", store.key(id, "user"), "stale")

return { inspect.trail("count " .. id .. " "), score, fans or false, recorded, stale }
