-- How an account stands to others, from its own sets.
-- Arguments: the id, the viewer or "" for the backend, then the others.
-- Returns a refusal (lib/account.lua), or for each other the bits of relation.h's `enum relation`.
local account = require("lib.account")
local store = require("lib.store")

local me = account.open(store.arg(1))
local refusal = account.refusal(me, store.arg(2))
if refusal then
  return refusal
end

local others, results = store.args(3), {}
for index = 1, #others do
  results[index] = 0
end
if #others == 0 then
  return results
end

---@param bit integer
---@param found (string|integer|false)[]
local function add_bit(bit, found)
  for index, value in ipairs(found) do
    results[index] = results[index] + (value and value ~= 0 and bit or 0)
  end
end

add_bit(1, redis.call("ZMSCORE", me.base .. "follow", unpack(others)))
add_bit(2, redis.call("ZMSCORE", me.base .. "fans", unpack(others)))
if me.is_tied then
  add_bit(4, redis.call("ZMSCORE", me.base .. "sent", unpack(others)))
  add_bit(8, redis.call("ZMSCORE", me.base .. "blocked", unpack(others)))
  add_bit(16, redis.call("ZMSCORE", me.base .. "muted", unpack(others)))
  add_bit(32, redis.call("SMISMEMBER", me.base .. "blockers", unpack(others)))
end
return results
