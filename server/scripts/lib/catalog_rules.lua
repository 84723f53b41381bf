-- What must hold in the catalog, for `fanwire check`. A book's hash and its lists of headings are
-- the truth about books, and `names` about headings; the rest follows them.
--
-- Each rule takes its subject. For a fault it returns a sentence, a function that mends it, and the
-- heading whose unfinished deletion would explain it.
local book = require("lib.book")
local catalog = require("lib.catalog")
local heading = require("lib.heading")

local rules = {}

---@alias Mend fun(folded: string)

--- A mend that is one command.
---@param ... string
---@return Mend
local function command(...)
  local words = { ... }
  return function()
    redis.call(unpack(words))
  end
end

---@param id string
---@return boolean
local function book_exists(id)
  return redis.call("HEXISTS", book.key(id), "title") == 1
end

---@param kind "book"|"author"|"topic"
---@param number string
---@return string?, Mend?
local function counter_fault(kind, number)
  if tonumber(redis.call("HGET", catalog.key("ids"), kind) or 0) < tonumber(number) then
    return "the counter of " .. kind .. "s is behind " .. number,
      command("HSET", catalog.key("ids"), kind, number)
  end
end

---@param id string
---@param filed_under string
---@param kind "author"|"topic"
---@return string?, Mend?, string?
local function filing_fault(id, filed_under, kind)
  local link = "book " .. id .. " is filed under " .. filed_under
  if not book_exists(id) or not catalog.name_of(filed_under) then
    return link .. ", but the " .. (book_exists(id) and kind or "book") .. " does not exist",
      function()
        book.unfile(id, kind, { filed_under })
      end,
      filed_under
  elseif redis.call("ZSCORE", catalog.books_key(filed_under), id) ~= id then
    return link .. ", which does not list it",
      command("ZADD", catalog.books_key(filed_under), id, id)
  end
end

---@param id string
---@return string?, Mend?, string?
function rules.book(id)
  local record, listed_as = book.read(id), redis.call("ZSCORE", catalog.key("books"), id)
  for _, kind in ipairs(catalog.KINDS) do
    for _, filed_under in ipairs(record[kind]) do
      local fault, mend, excuse = filing_fault(id, filed_under, kind)
      if fault then
        return fault, mend, excuse
      end
    end
  end
  if not record.title then
    return listed_as and "`books` lists book " .. id .. ", which does not exist",
      command("ZREM", catalog.key("books"), id)
  elseif listed_as ~= id then
    return "book " .. id .. " is not in its place in `books`",
      command("ZADD", catalog.key("books"), id, id)
  end
  local entry = (redis.call("HGET", book.key(id), "key") or "") .. " " .. id
  if not redis.call("ZSCORE", catalog.key("book_keys"), entry) or not book.find(record) then
    return "book " .. id .. " is missing from `book_keys`",
      function()
        book.index(id, record)
      end
  end
  return counter_fault("book", id)
end

---@param entry string a member of `book_keys`
---@return string?, Mend?
function rules.book_key(entry)
  local key, id = entry:match("^(%S+) (%d+)$")
  local is_true = id and redis.call("HGET", book.key(id), "key") == key
  if not is_true and redis.call("ZSCORE", catalog.key("book_keys"), entry) then
    return "`book_keys` holds " .. entry .. ", which fits no book",
      command("ZREM", catalog.key("book_keys"), entry)
  end
end

---@param link string "HEADING BOOK"
---@return string?, Mend?, string?
function rules.link(link)
  local filed_under, id = link:match("^(%S+) (.*)$")
  local kind = catalog.split(filed_under)
  if not redis.call("ZSCORE", catalog.books_key(filed_under), id) then
    return nil
  elseif redis.call("ZSCORE", catalog.headings_key(id, kind), filed_under) then
    return nil -- rules.book has the rest
  end
  return filed_under .. " lists book " .. id .. ", which is not filed under it",
    command("ZREM", catalog.books_key(filed_under), id)
end

---@param id string
---@return string?, Mend?
function rules.heading(id)
  local kind, number = catalog.split(id)
  local name, folded = catalog.name_of(id), redis.call("HGET", catalog.key("folded"), id)
  local listed_as = redis.call("ZSCORE", catalog.key(kind .. "s"), id)
  if not name then
    return (folded or listed_as) and id .. " does not exist, but is still in an index",
      function()
        heading.delete(id)
      end
  elseif listed_as ~= number then
    return id .. " is not in its place in `" .. kind .. "s`",
      command("ZADD", catalog.key(kind .. "s"), number, id)
  end
  local is_indexed = folded and heading.find(kind, folded) == id
    and redis.call("ZSCORE", catalog.key(kind .. "_index"), folded)
  if not is_indexed then
    return id .. " cannot be found by its name",
      function(true_folded)
        local holder = heading.find(kind, true_folded)
        local is_taken = holder and holder ~= id
          and redis.call("HGET", catalog.key("folded"), holder) == true_folded
        if true_folded ~= "" and not is_taken then
          heading.set_name(id, name, true_folded)
        end
      end
  end
  return counter_fault(kind, number)
end

---@param entry string "KIND FOLDED"
---@return string?, Mend?
function rules.name(entry)
  local kind, folded = entry:match("^(%a+) (.*)$")
  local holder = heading.find(kind, folded)
  local is_true = holder and catalog.name_of(holder)
    and redis.call("HGET", catalog.key("folded"), holder) == folded
  if not is_true and (holder or redis.call("ZSCORE", catalog.key(kind .. "_index"), folded)) then
    return "the index of " .. kind .. 's holds "' .. folded .. '", which leads to none',
      function()
        redis.call("HDEL", catalog.key(kind .. "_ids"), folded)
        redis.call("ZREM", catalog.key(kind .. "_index"), folded)
      end
  end
end

--- The journal entry of a heading's unfinished work.
---@param id string
---@return string
function rules.entry(id)
  return "heading library " .. id
end

return rules
