-- What an account holds about some others.
-- Arguments: the id, then the others. Returns inspect.facts.
local inspect = require("lib.inspect")
local store = require("lib.store")

return inspect.facts(store.arg(1), store.args(2))
