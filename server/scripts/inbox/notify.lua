-- A batch. Shared arguments: the notice's data, its key or "".
-- Returns for each user 1 if the notice was stored.
local account = require("lib.account")
local feed = require("lib.feed")
local inbox = require("lib.inbox")
local store = require("lib.store")

-- A key is forgotten only when it is past both.
local KEYS_KEPT, KEPT_US = 1000, 24 * 3600 * 1000000

local data, key = store.arg(1), store.arg(2)

return feed.send(store.each(2, 0, function(id)
  local me = account.open(id)
  if not me.is_live or not store.is_person(id) then
    return 0
  end
  if key ~= "" then
    local notified = me.base .. "notified"
    if redis.call("ZADD", notified, "NX", store.now_us_text, key) == 0 then
      return 0
    end
    local old = redis.call("ZCOUNT", notified, "-inf", store.digits(store.now_us - KEPT_US))
    local excess = math.min(old, redis.call("ZCARD", notified) - KEYS_KEPT, 10)
    if excess > 0 then
      redis.call("ZREMRANGEBYRANK", notified, 0, excess - 1)
    end
  end
  inbox.push(me, "n", data)
  return 1
end))
