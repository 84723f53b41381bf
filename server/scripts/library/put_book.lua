-- Arguments: "put", "import" or "dry_run"; the book's id or ""; each of book.FIELDS, as "=" and its
-- value, or "" to keep it; then, for the authors and again for the topics, their number (-1 to keep
-- them) and each one's name and folded name.
-- Returns {"created", "updated", "unchanged" or "unknown", the id, stamp, {unsettled headings}}.
local book = require("lib.book")
local catalog = require("lib.catalog")
local feed = require("lib.feed")
local heading = require("lib.heading")
local store = require("lib.store")

local mode, given_id = store.arg(1), store.arg(2)

--- The book as given, with nil for what it keeps, and the headings that must be made for it.
---@return Book, table[]
local function read_arguments()
  local given, missing, at = {}, {}, 3
  for _, field in ipairs(book.FIELDS) do
    local text = store.arg(at)
    if text ~= "" then
      given[field] = text ~= "=" and text:sub(2)
    end
    at = at + 1
  end
  for _, kind in ipairs(catalog.KINDS) do
    local count = tonumber(store.arg(at))
    given[kind] = count >= 0 and {} or nil
    for position = 1, count do
      local name, folded = store.arg(at + 1), store.arg(at + 2)
      given[kind][position] = heading.find(kind, folded) or "new"
      if given[kind][position] == "new" then
        missing[#missing + 1] = { kind = kind, position = position, name = name, folded = folded }
      end
      at = at + 2
    end
    at = at + 1
  end
  return given, missing
end

---@param given Book
---@param old Book
---@return Book
local function merge(given, old)
  return setmetatable(given, { __index = old })
end

---@param a Book
---@param b Book
---@return boolean
local function are_equal(a, b)
  for _, field in ipairs(book.FIELDS) do
    if a[field] ~= b[field] then
      return false
    end
  end
  return table.concat(a.author) == table.concat(b.author)
    and table.concat(a.topic) == table.concat(b.topic)
end

---@param id string
---@param new Book
---@param old Book
local function write(id, new, old)
  for _, field in ipairs(book.FIELDS) do
    if new[field] then
      redis.call("HSET", book.key(id), field, new[field])
    elseif old[field] then
      redis.call("HDEL", book.key(id), field)
    end
  end
  for _, kind in ipairs(catalog.KINDS) do
    book.unfile(id, kind, old[kind])
    for position, filed_under in ipairs(new[kind]) do
      redis.call("ZADD", catalog.headings_key(id, kind), position, filed_under)
      redis.call("ZADD", catalog.books_key(filed_under), id, id)
    end
  end
  redis.call("ZADD", catalog.key("books"), id, id)
  book.index(id, new)
end

---@param id string
---@param new Book
local function announce(id, new)
  local data = '{"book":' .. book.json(id, new, true) .. "}"
  for _, kind in ipairs(catalog.KINDS) do
    for _, filed_under in ipairs(new[kind]) do
      feed.announce(filed_under, data)
    end
  end
end

local given, missing = read_arguments()
local old = { author = {}, topic = {} }
local id = given_id ~= "" and given_id or nil
if id and not catalog.has_book(id) then
  return { "unknown" }
elseif not id and mode ~= "put" then
  id = book.find(merge(given, old))
end

old = id and book.read(id) or old
local new = merge(given, old)
local outcome = not id and "created" or are_equal(new, old) and "unchanged" or "updated"
if outcome == "unchanged" or mode == "dry_run" then
  return { outcome, id or "" }
end

for _, entry in ipairs(missing) do
  new[entry.kind][entry.position] = heading.create(entry.kind, entry.name, entry.folded)
end
id = id or catalog.next_number("book")
write(id, new, old)
if outcome == "created" and mode == "put" then
  announce(id, new)
end
return feed.send({ outcome, id, store.now_us_text, heading.unsettled })
