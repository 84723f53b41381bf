-- For a dry run: what an account holds about another.
-- Items: the id, the other, the sorted set that the import would add the other to.
-- Returns for each a text with "h" if the set holds the other, "r" for a waiting request and "b"
-- for a block either way round.
local account = require("lib.account")
local side = require("lib.side")
local store = require("lib.store")

return store.each(0, 2, function(id, other, name)
  local this = side.open({}, account.open(id), other, true)
  return (redis.call("ZSCORE", this.me.base .. name, other) and "h" or "")
    .. (side.since(this, "requests") and "r" or "")
    .. (side.has_block(this) and "b" or "")
end)
