-- Arguments: the id, the seq read up to.
-- Returns the unread count.
local account = require("lib.account")
local feed = require("lib.feed")
local inbox = require("lib.inbox")
local store = require("lib.store")

local me = account.open(store.arg(1))
local seq = math.min(tonumber(store.arg(2)), tonumber(me.seq))
local read, unread = inbox.marks(me)
if seq <= read then
  return unread
end
redis.call("HSET", me.key, "read", store.digits(seq))
return feed.send(inbox.tell_unread(me))
