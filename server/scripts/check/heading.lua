-- Arguments: an author or a topic. Returns {inspect.trail, its name in the catalog}.
local catalog = require("lib.catalog")
local inspect = require("lib.inspect")
local rules = require("lib.catalog_rules")
local store = require("lib.store")

return { inspect.trail(rules.entry(store.arg(1))), catalog.name_of(store.arg(1)) }
