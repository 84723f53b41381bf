-- Arguments: the owner, a list query. Returns a listing of {id, at, users, all, alerts}.
local listing = require("lib.listing")
local page = require("lib.page")
local store = require("lib.store")

local owner = store.arg(1)

return listing.expand(page.read(store.key(owner, "shares"), page.query(2)), function(id, at)
  local grant = redis.call("HGET", store.key(owner, "grants"), id)
  return string.format('{"id":"%s","at":%s,%s', id, at, grant:sub(2))
end)
