-- Reads a page of this slot's pending entries, oldest first.
-- Arguments: the latest stamp to read or 0 for now, offset, limit, 1 to drop old finished entries.
-- Returns {now in microseconds, {entry, stamp, ...}, 1 if more old entries are left to drop}.
local journal = require("lib.journal")
local store = require("lib.store")

local KEEP_US = 60 * 1000000
local DROP_AT_ONCE = 2000

local old = 0
if store.arg(4) == "1" then
  old = redis.call("ZCOUNT", journal.recent, "-inf", store.digits(store.now_us - KEEP_US))
  if old > 0 then
    redis.call("ZREMRANGEBYRANK", journal.recent, 0, math.min(old, DROP_AT_ONCE) - 1)
  end
end

local latest = store.arg(1) == "0" and store.now_us_text or store.arg(1)
local offset, limit = store.arg(2), store.arg(3)
local page =
  redis.call("ZRANGEBYSCORE", journal.pending, "-inf", latest, "WITHSCORES", "LIMIT", offset, limit)
return { store.now_us, page, old > DROP_AT_ONCE and 1 or 0 }
