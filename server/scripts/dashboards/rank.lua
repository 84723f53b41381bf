-- Cluster only: writes what dashboards/sample found into the ranking.
-- Items: an id, its score. Returns nothing.
local ranking = require("lib.ranking")
local store = require("lib.store")

store.each(0, 1, function(id, score)
  ranking.place(id, tonumber(score))
end)
