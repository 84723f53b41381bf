-- Makes some of this slot's recent entries pending again.
-- Arguments: the stamp to start from.
-- Returns the stamp to go on from, or nil at the end.
local journal = require("lib.journal")
local store = require("lib.store")

-- More than one script run writes, so that a page always reaches a later stamp.
local PAGE = 1000

local page = redis.call(
  "ZRANGEBYSCORE", journal.recent, store.arg(1), "+inf", "WITHSCORES", "LIMIT", 0, PAGE
)
for index = 1, #page, 2 do
  -- "seen" entries are lib/version.lua's, and are no work.
  if page[index]:sub(1, 5) ~= "seen " then
    redis.call("ZADD", journal.pending, "NX", page[index + 1], page[index])
  end
end
return #page == PAGE * 2 and page[#page]
