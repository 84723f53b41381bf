-- Which of some ids an account follows.
-- Arguments: the id, the viewer or "" for the backend, then the ids.
-- Returns a refusal (lib/account.lua), or the positions of those that it follows, from 0.
local account = require("lib.account")
local store = require("lib.store")

local me, ids, positions = account.open(store.arg(1)), store.args(3), {}
local refusal = account.refusal(me, store.arg(2))
if refusal then
  return refusal
end
if #ids > 0 then
  for index, at in ipairs(redis.call("ZMSCORE", me.base .. "follow", unpack(ids))) do
    positions[#positions + 1] = at and index - 1 or nil
  end
end
return positions
