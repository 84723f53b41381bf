-- Applies one of lib/catalog_rules.lua.
-- Arguments: the rule, its subject.
-- Returns {inspect.trail, the fault or nil, how many books a deletion has left to do}.
local catalog = require("lib.catalog")
local inspect = require("lib.inspect")
local rules = require("lib.catalog_rules")
local store = require("lib.store")

local fault, _, excuse = rules[store.arg(1)](store.arg(2))
if not excuse then
  return { {}, fault or false }
end
return { inspect.trail(rules.entry(excuse)), fault, redis.call("ZCARD", catalog.books_key(excuse)) }
