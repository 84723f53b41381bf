-- A page of the books that are filed under all the given headings.
--
-- An intersection walks the smallest set and looks each book up in the others. One run does a
-- bounded part of that, and the next is given its place and its finds.
--
-- Arguments: the books found so far and the headings, each joined by spaces; a list query.
-- Returns a listing, {"unknown", a heading}, or {"more", the place, the offset left, the finds}.
local book = require("lib.book")
local catalog = require("lib.catalog")
local listing = require("lib.listing")
local page = require("lib.page")
local store = require("lib.store")

local CHUNK = 128
local LOOKUPS_PER_RUN = 3000
local LOOKUPS_FOR_TOTAL = 6000

local query = page.query(3)
local lookups = 0

---@param text string
---@return string[]
local function words(text)
  local found = {}
  for word in text:gmatch("%S+") do
    found[#found + 1] = word
  end
  return found
end

--- Those of `ids` that are in every set from `first` on.
---@param ids string[]
---@param keys string[]
---@param first integer
---@return string[]
local function narrow(ids, keys, first)
  for index = first, #keys do
    if #ids == 0 then
      break
    end
    lookups = lookups + #ids
    local scores, kept = redis.call("ZMSCORE", keys[index], unpack(ids)), {}
    for position = 1, #ids do
      kept[#kept + 1] = scores[position] and ids[position] or nil
    end
    ids = kept
  end
  return ids
end

--- A book's score is its id.
---@param key string
---@return string[]
local function next_chunk(key)
  local command, start, stop = "ZREVRANGEBYSCORE", "+inf", "-inf"
  if query.is_oldest_first then
    command, start, stop = "ZRANGEBYSCORE", "-inf", "+inf"
  end
  start = query.member == "" and start or "(" .. query.score
  return redis.call(command, key, start, stop, "LIMIT", 0, CHUNK)
end

--- Adds to `found` until it is longer than a page or the run's lookups are spent.
---@param keys string[]
---@param found string[]
local function walk(keys, found)
  while #found <= query.limit and lookups < LOOKUPS_PER_RUN do
    local chunk = next_chunk(keys[1])
    if #chunk == 0 then
      return
    end
    lookups = lookups + #chunk
    query.member, query.score = chunk[#chunk], chunk[#chunk]
    for _, id in ipairs(narrow(chunk, keys, 2)) do
      if query.offset > 0 then
        query.offset = query.offset - 1
      else
        found[#found + 1] = id
      end
    end
  end
end

---@param keys string[] smallest first
---@return table
local function intersect(keys)
  -- Books may have changed since an earlier run found them.
  local found = narrow(words(store.arg(1)), keys, 1)
  lookups = 0
  walk(keys, found)
  -- Writing the page out is work too, so after a long walk it gets a run of its own.
  if lookups > LOOKUPS_PER_RUN / 2 then
    return { "more", query.score, query.offset, table.concat(found, " ") }
  end
  local entries = {}
  for index = 1, math.min(#found, query.limit) do
    entries[2 * index - 1], entries[2 * index] = found[index], found[index]
  end
  local is_countable = redis.call("ZCARD", keys[1]) * #keys <= LOOKUPS_FOR_TOTAL
  local total = is_countable and redis.call("ZINTERCARD", #keys, unpack(keys)) or -1
  return listing.expand({ total, #found > query.limit and 1 or 0, entries }, book.item)
end

local keys, sizes = {}, {}
for _, heading in ipairs(words(store.arg(2))) do
  local key = catalog.books_key(heading)
  if not catalog.name_of(heading) then
    return { "unknown", heading }
  elseif not sizes[key] then
    keys[#keys + 1], sizes[key] = key, redis.call("ZCARD", key)
  end
end
if #keys < 2 then
  return listing.expand(page.read(keys[1] or catalog.key("books"), query), book.item)
end
table.sort(keys, function(a, b)
  return sizes[a] < sizes[b]
end)
return intersect(keys)
