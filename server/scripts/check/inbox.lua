-- Arguments: an id. Returns the ids that its inbox names, each once.
local inspect = require("lib.inspect")
local store = require("lib.store")

local others = {}
for other in pairs(inspect.inbox(store.arg(1))) do
  others[#others + 1] = other
end
return others
