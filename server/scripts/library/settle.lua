-- One step of what a changed heading leaves to do: a deleted one is taken off some of its books. On
-- one Redis its account is mended too, should that be needed.
-- Arguments: the heading. Returns {its name or nil, the time in µs, how many books are left to do}.
local book = require("lib.book")
local catalog = require("lib.catalog")
local feed = require("lib.feed")
local heading = require("lib.heading")
local store = require("lib.store")

-- A book's fingerprint covers its authors, so losing one costs more than losing a topic.
local BOOKS_PER_STEP = { author = 50, topic = 300 }
local BYTES_PER_STEP = 256 * 1024

local id = store.arg(1)
local kind, number = catalog.split(id)
local name, books_key = catalog.name_of(id), catalog.books_key(id)

local function unfile_some_books()
  local bytes = 0
  for _, filed in ipairs(redis.call("ZRANGE", books_key, 0, BOOKS_PER_STEP[kind] - 1)) do
    book.unfile(filed, kind, { id })
    if kind == "author" and catalog.has_book(filed) then
      local record = book.read(filed)
      book.index(filed, record)
      bytes = bytes + #(record.description or "")
    end
    if bytes > BYTES_PER_STEP then
      return
    end
  end
end

if not name then
  unfile_some_books()
  -- If a failover lost the heading but not its account, the id must not be handed out again.
  if tonumber(redis.call("HGET", catalog.key("ids"), kind) or 0) < tonumber(number) then
    redis.call("HSET", catalog.key("ids"), kind, number)
  end
end
if not store.is_cluster then
  heading.mirror(id, name)
end
return feed.send({ name, store.now_us_text, name and 0 or redis.call("ZCARD", books_key) })
