-- Mends what one of lib/catalog_rules.lua finds.
-- Arguments: the rule, its subject, a heading's folded name or "". Returns nothing.
local feed = require("lib.feed")
local rules = require("lib.catalog_rules")
local store = require("lib.store")

-- More than the faults that one book can have.
local MOST_MENDS = 80

local last_fault
for _ = 1, MOST_MENDS do
  local fault, mend = rules[store.arg(1)](store.arg(2))
  if not fault or fault == last_fault then
    break
  end
  mend(store.arg(3))
  last_fault = fault
end
return feed.send(false)
