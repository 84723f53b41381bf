-- Cluster only: the score just written may have replaced a newer one from another worker, so an
-- account whose score has moved on is journaled again.
-- Items: an id, the score that was written. Returns nil for each.
local journal = require("lib.journal")
local ranking = require("lib.ranking")
local store = require("lib.store")

return store.each(0, 1, function(id, written)
  if ranking.score(id) ~= tonumber(written) then
    journal.add("count", id)
  end
end)
