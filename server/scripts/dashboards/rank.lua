-- Cluster only: writes what dashboards/sample found into the ranking.
-- Items: an id, its score. Returns nothing.
local journal = require("lib.journal")
local ranking = require("lib.ranking")
local store = require("lib.store")

store.each(0, 1, function(id, score)
  ranking.place(id, tonumber(score))
  -- A failover in the account's slot may yet undo the change, and its journal entry with it.
  journal.add_finished("count", id, "")
end)
