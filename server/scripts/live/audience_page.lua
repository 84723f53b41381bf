-- The next fans who should hear an account's announcements.
-- Arguments: the id, the number of fans above which to give up or 0, a query (lib/page.lua).
-- Returns nil if it gave up, or {a line of ids}, with the last fan and its score if more follow.
local audience = require("lib.audience")
local page = require("lib.page")
local store = require("lib.store")

local id, most, query = store.arg(1), tonumber(store.arg(2)), page.query(3)
local key = store.key(id, "fans")
local total = redis.call("ZCARD", key)
if most > 0 and total > most then
  return false
end
local start = page.start(key, query, total)
local fans = redis.call("ZRANGE", key, start, start + query.limit - 1)
local result = { audience.line(id, fans) }
if start + query.limit < total then
  result[2], result[3] = fans[#fans], redis.call("ZSCORE", key, fans[#fans])
end
return result
