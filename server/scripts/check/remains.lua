-- Looks for what a deleted or unknown account should no longer have, its edges aside.
-- Arguments: the id. Returns {inspect.trail, its state, the name of such a key}.
local inspect = require("lib.inspect")
local store = require("lib.store")

local id = store.arg(1)
local state = redis.call("HGET", store.key(id, "user"), "state")

---@return string|false
local function leftover()
  local names = { "inbox", "notices", "notified", "tokens", "history" }
  if state then
    -- An unknown id may have these: the backend's shares, and a profile that the app did not know.
    names = { "shares", "grants", "profile", unpack(names) }
  end
  for _, name in ipairs(names) do
    if redis.call("EXISTS", store.key(id, name)) == 1 then
      return name
    end
  end
  local personal = { "username", "handle", "name", "surname", "avatar", "data", "password" }
  for _, value in ipairs(redis.call("HMGET", store.key(id, "user"), unpack(personal))) do
    if value then
      return "user"
    end
  end
  return false
end

return { inspect.trail("erase " .. id .. " "), state, state ~= "live" and leftover() }
