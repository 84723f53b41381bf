-- A page of an inbox.
-- Arguments: the id, a query (lib/page.lua) whose score is a seq.
-- Returns {total, 1 if more follow, {entry, ...}, read seq, unread}.
local account = require("lib.account")
local inbox = require("lib.inbox")
local page = require("lib.page")
local store = require("lib.store")

local me, query = account.open(store.arg(1)), page.query(2)
local after = query.member ~= "" and tonumber(query.score) or nil
local entries, has_more, total =
  inbox.read(me, query.is_oldest_first, after, query.offset, query.limit)
local read, unread = inbox.marks(me)
return { total, has_more and 1 or 0, entries, read, unread }
