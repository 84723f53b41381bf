-- A page of the people whose handle starts with a prefix, in the order of their handles.
--
-- Arguments: the prefix, a page query.
-- Result: {total, 1 if more follow, {index entry, created, ...}}.
local directory = require("lib.directory")
local page = require("lib.page")
local store = require("lib.store")

local prefix, query = store.arg(1), page.query(2)

---@param bound string
---@return integer
local function count_up_to(bound)
  return redis.call("ZLEXCOUNT", directory.usernames, "-", bound)
end

-- UTF-8 has no byte 255.
local first, past = count_up_to("(" .. prefix), count_up_to("(" .. prefix .. "\255")
local start = first + query.offset
if query.member ~= "" then
  start = math.max(first, count_up_to("[" .. query.member))
end
local stop = math.min(start + query.limit, past)

local rows = {}
if start < stop then
  for _, entry in ipairs(redis.call("ZRANGE", directory.usernames, start, stop - 1)) do
    rows[#rows + 1] = entry
    rows[#rows + 1] = redis.call("ZSCORE", directory.people, entry:match("\t(.*)$")) or "0"
  end
end
return { past - first, stop < past and 1 or 0, rows }
