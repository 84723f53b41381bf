-- Arguments: "author" or "topic"; a folded prefix of the name, or ""; a list query.
-- Returns a listing of {id, name, books}: by age, or with a prefix by name.
local catalog = require("lib.catalog")
local listing = require("lib.listing")
local page = require("lib.page")
local store = require("lib.store")

local kind, prefix, query = store.arg(1), store.arg(2), page.query(3)

---@param id string
---@return string
local function item(id)
  local name, books = catalog.name_of(id), redis.call("ZCARD", catalog.books_key(id))
  return string.format('{"id":"%s","name":%s,"books":%d}', id, cjson.encode(name), books)
end

if prefix == "" then
  return listing.expand(page.read(catalog.key(kind .. "s"), query), item)
end

local index = catalog.key(kind .. "_index")
local first = redis.call("ZLEXCOUNT", index, "-", "(" .. prefix)
-- No byte of UTF-8 is 255.
local total = redis.call("ZLEXCOUNT", index, "[" .. prefix, "(" .. prefix .. "\255")
local start = first + query.offset
if query.member ~= "" then
  start = math.max(first, redis.call("ZLEXCOUNT", index, "-", "[" .. query.member))
end
local stop = math.min(start + query.limit, first + total)
local entries = start < stop and redis.call("ZRANGE", index, start, stop - 1, "WITHSCORES") or {}

return listing.expand({ total, stop < first + total and 1 or 0, entries }, function(folded)
  return item(redis.call("HGET", catalog.key(kind .. "_ids"), folded))
end)
