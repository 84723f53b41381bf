-- A batch. Shared arguments: the viewer, how many.
-- Returns for each account the ids that it followed last, as one line; empty if it may not be read.
local account = require("lib.account")
local store = require("lib.store")

local viewer, count = store.arg(1), tonumber(store.arg(2))

return store.each(2, 0, function(id)
  local me = account.open(id)
  if account.refusal(me, viewer) then
    return ""
  end
  return table.concat(redis.call("ZREVRANGE", me.base .. "follow", 0, count - 1), " ")
end)
