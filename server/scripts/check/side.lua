-- All that an account holds about one other.
-- Arguments: the id, the other. Returns {inspect.trail, inspect.facts, 1 if the inbox names it}.
local inspect = require("lib.inspect")
local store = require("lib.store")

local id, other = store.arg(1), store.arg(2)
local pair = id .. " " .. other

return {
  inspect.trail("pair " .. pair, "import " .. pair, "erase " .. id .. " "),
  inspect.facts(id, { other }),
  inspect.inbox(id)[other] and 1 or 0,
}
