-- Arguments: the book. Returns 1 if there was such a book.
local book = require("lib.book")
local catalog = require("lib.catalog")
local store = require("lib.store")

local id = store.arg(1)
if not catalog.has_book(id) then
  return 0
end

local record = book.read(id)
for _, kind in ipairs(catalog.KINDS) do
  book.unfile(id, kind, record[kind])
end
book.unindex(id)
redis.call("DEL", book.key(id))
return redis.call("ZREM", catalog.key("books"), id)
