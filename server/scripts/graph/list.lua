-- A page of one of an account's sorted sets.
-- Arguments: the id, the set's name, the viewer or "" for the backend, a query (lib/page.lua).
-- Returns a refusal (lib/account.lua), or the page with one more element: 1 if anyone may read it.
local account = require("lib.account")
local page = require("lib.page")
local store = require("lib.store")

local me = account.open(store.arg(1))
local refusal = account.refusal(me, store.arg(3))
if refusal then
  return refusal
end
local result = page.read(me.base .. store.arg(2), page.query(4))
local is_guarded = me.is_private or me.is_tied and redis.call("EXISTS", me.base .. "blocked") == 1
result[4] = is_guarded and 0 or 1
return result
