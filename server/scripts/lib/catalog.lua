-- The library's keys, which docs/library.md lists. Authors and topics are both headings: things
-- that books are filed under. `names` is the truth of which headings exist.
local counter = require("lib.counter")
local store = require("lib.store")

local catalog = {}

catalog.KINDS = { "author", "topic" }

local start = store.area_key("library", "")

---@param name string
---@return string
function catalog.key(name)
  return start .. name
end

--- A book's authors or topics, in their order.
---@param book string
---@param kind "author"|"topic"
---@return string
function catalog.headings_key(book, kind)
  return start .. "book:" .. book .. ":" .. kind .. "s"
end

--- An author's or a topic's books.
---@param heading string
---@return string
function catalog.books_key(heading)
  return start .. heading .. ":books"
end

--- The kind and the number in a heading's id.
---@param heading string
---@return string, string
function catalog.split(heading)
  return heading:match("^(%a+):(%d+)$")
end

--- False if there is no such heading.
---@param heading string
---@return string|false
function catalog.name_of(heading)
  return redis.call("HGET", catalog.key("names"), heading)
end

---@param book string
---@return boolean
function catalog.has_book(book)
  return redis.call("ZSCORE", catalog.key("books"), book) ~= false
end

---@param kind "book"|"author"|"topic"
---@return string
function catalog.next_number(kind)
  counter.prepare(catalog.key("ids"), { "book", "author", "topic" }, "")
  return store.digits(redis.call("HINCRBY", catalog.key("ids"), kind, 1))
end

return catalog
