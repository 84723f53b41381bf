-- Arguments: the book. Returns it as JSON, or nil.
local book = require("lib.book")
local catalog = require("lib.catalog")
local store = require("lib.store")

local id = store.arg(1)

return catalog.has_book(id) and book.json(id, book.read(id))
