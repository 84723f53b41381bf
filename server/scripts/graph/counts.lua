-- A batch. Returns for each account {fans, following, mutuals, 1 if it is live and public}.
local account = require("lib.account")
local store = require("lib.store")

return store.each(0, 0, function(id)
  local me = account.open(id)
  if not me.is_live then
    return { 0, 0, 0, 0 }
  end
  return {
    redis.call("ZCARD", me.base .. "fans"),
    redis.call("ZCARD", me.base .. "follow"),
    redis.call("ZCARD", me.base .. "mutual"),
    me.is_private and 0 or 1,
  }
end)
