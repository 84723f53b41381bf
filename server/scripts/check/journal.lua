-- Leaves work for the code that owns an index.
-- Arguments: the entry's kind, id and detail. Returns its stamp.
local journal = require("lib.journal")
local store = require("lib.store")

return journal.add(store.arg(1), store.arg(2), store.arg(3))
