-- A batch. Shared arguments: a fan, the viewer or "" for the backend.
-- Returns for each account the fan's place, oldest 1; 0 for none or if the viewer may not know; -1
-- if the account is gone.
local account = require("lib.account")
local store = require("lib.store")

local fan, viewer = store.arg(1), store.arg(2)

return store.each(2, 0, function(id)
  local me = account.open(id)
  if account.refusal(me, viewer) then
    return me.is_live and 0 or -1
  end
  return (redis.call("ZRANK", me.base .. "fans", fan) or -1) + 1
end)
