-- Arguments: a handle.
-- Result: the id that the index has for it, or nil.
local directory = require("lib.directory")
local store = require("lib.store")

return directory.owner(store.arg(1)) or false
