-- Records accounts' fans in their history and, on one Redis, in the ranking.
-- Items: an id. Returns each account's score for the ranking.
local history = require("lib.history")
local ranking = require("lib.ranking")
local store = require("lib.store")

return store.each(0, 0, function(id)
  local score, fans = ranking.score(id)
  redis.call("HDEL", store.key(id, "user"), "stale")
  if fans then
    history.record(id, fans)
  end
  if not store.is_cluster then
    ranking.place(id, score)
  end
  return score
end)
