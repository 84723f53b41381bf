-- Where an inbox stands, and its next events.
-- Arguments: the id, a seq, how many events after it to return, 1 to look for a fork at the seq.
-- Returns {newest seq, read seq, unread, newest dropped seq, 1 if more follow, {entry, ...},
-- 1 for a fork}.
local account = require("lib.account")
local inbox = require("lib.inbox")
local store = require("lib.store")

local me, since, limit = account.open(store.arg(1)), tonumber(store.arg(2)), tonumber(store.arg(3))
local read, unread, dropped = inbox.marks(me)
local entries, has_more = {}, false
if limit > 0 and since < tonumber(me.seq) then
  entries, has_more = inbox.read(me, true, since, 0, limit)
end
local has_forked = store.arg(4) == "1" and inbox.has_forked(me, since)
return { me.seq, read, unread, dropped, has_more and 1 or 0, entries, has_forked and 1 or 0 }
