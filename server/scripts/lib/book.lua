-- Reading books, and the index by which an import knows one again.
local catalog = require("lib.catalog")

local book = {}

book.FIELDS = { "title", "pages", "price", "isbn", "description" }

--- Each of FIELDS as text or false, and the ids of the book's headings under their kind.
---@alias Book table<string, string|false|string[]>

---@param id string
---@return string
function book.key(id)
  return catalog.key("book:" .. id)
end

---@param id string
---@return Book
function book.read(id)
  local values, record = redis.call("HMGET", book.key(id), unpack(book.FIELDS)), {}
  for index, field in ipairs(book.FIELDS) do
    record[field] = values[index]
  end
  for _, kind in ipairs(catalog.KINDS) do
    record[kind] = redis.call("ZRANGE", catalog.headings_key(id, kind), 0, -1)
  end
  return record
end

--- The ISBN if it has the form of one. Otherwise a digest of everything but the topics: two books
--- are never taken for one because both lack an ISBN, or have "n/a" for it.
---@param record Book
---@return string
local function fingerprint(record)
  local isbn = (record.isbn or ""):gsub("[ -]", ""):upper()
  if (#isbn == 10 or #isbn == 13) and isbn:find("^%d+X?$") and isbn:find("[1-9]") then
    return isbn
  end
  local parts = { table.concat(record.author, " ") }
  for _, field in ipairs(book.FIELDS) do
    parts[#parts + 1] = record[field] or ""
  end
  return redis.sha1hex(table.concat(parts, "\0"))
end

--- The id of a stored book that is the same as this one, if any.
---@param record Book
---@return string?
function book.find(record)
  local key = fingerprint(record)
  local from, to = "[" .. key .. " ", "(" .. key .. "!"
  local entry = redis.call("ZRANGEBYLEX", catalog.key("book_keys"), from, to, "LIMIT", 0, 1)[1]
  return entry and entry:sub(#key + 2)
end

---@param id string
function book.unindex(id)
  local key = redis.call("HGET", book.key(id), "key")
  if key then
    redis.call("ZREM", catalog.key("book_keys"), key .. " " .. id)
  end
end

---@param id string
---@param record Book
function book.index(id, record)
  local key = fingerprint(record)
  book.unindex(id)
  redis.call("HSET", book.key(id), "key", key)
  redis.call("ZADD", catalog.key("book_keys"), 0, key .. " " .. id)
end

--- Removes both sides of the book's links to these headings.
---@param id string
---@param kind "author"|"topic"
---@param headings string[]
function book.unfile(id, kind, headings)
  for _, heading in ipairs(headings) do
    redis.call("ZREM", catalog.books_key(heading), id)
    redis.call("ZREM", catalog.headings_key(id, kind), heading)
  end
end

-- The books of a page share most of their headings. One without a name is being deleted.
local heading_items = setmetatable({}, {
  __index = function(items, heading)
    local name = catalog.name_of(heading)
    items[heading] = name and '{"id":"' .. heading .. '","name":' .. cjson.encode(name) .. "}"
    return items[heading]
  end,
})

---@param headings string[]
---@return string
local function headings_json(headings)
  local items = {}
  for _, heading in ipairs(headings) do
    items[#items + 1] = heading_items[heading] or nil
  end
  return table.concat(items, ",")
end

---@param text string|false
---@return string
local function text_json(text)
  return text and cjson.encode(text) or "null"
end

--- `is_brief` leaves out the description.
---@param id string
---@param record Book
---@param is_brief? boolean
---@return string
function book.json(id, record, is_brief)
  -- One chain of `..` makes one string, where a table of parts would make each part first.
  return '{"id":"' .. id .. '","title":' .. text_json(record.title)
    .. ',"authors":[' .. headings_json(record.author)
    .. '],"topics":[' .. headings_json(record.topic)
    .. '],"pages":' .. (record.pages or "null")
    .. ',"price":' .. text_json(record.price)
    .. ',"isbn":' .. text_json(record.isbn)
    .. (is_brief and "" or ',"description":') .. (is_brief and "" or text_json(record.description))
    .. "}"
end

--- An item for listing.expand.
---@param id string
---@return string, integer
function book.item(id)
  local record = book.read(id)
  return book.json(id, record), 3 + #record.author + #record.topic
end

return book
