-- The site's indexes of people; users.h states what they hold.
local store = require("lib.store")

local directory = {}

directory.people = store.area_key("site", "directory")
directory.usernames = store.area_key("site", "usernames")
directory.ids = store.area_key("site", "ids")

-- Longer numbers are not exact in Lua, and the counter does not reach them.
local COUNTER_DIGITS = 15

local last_id

--- The id that has this handle, if any.
---@param handle string
---@return string?
function directory.owner(handle)
  local first, last = "[" .. handle .. "\t", "(" .. handle .. "\n"
  local entry = redis.call("ZRANGEBYLEX", directory.usernames, first, last, "LIMIT", 0, 1)[1]
  return entry and entry:sub(#handle + 2)
end

--- The handle must have no other owner. Returns whether that changed anything.
---@param id string
---@param handle string
---@return boolean
function directory.claim(id, handle)
  return redis.call("ZADD", directory.usernames, 0, handle .. "\t" .. id) == 1
end

---@param id string
---@param handle string
---@return boolean
function directory.release(id, handle)
  return redis.call("ZREM", directory.usernames, handle .. "\t" .. id) == 1
end

--- Lists a person, and keeps the id counter clear of them.
---@param id string
---@param created string
---@return boolean
function directory.add(id, created)
  if #id <= COUNTER_DIGITS and id:find("^[1-9]%d*$") then
    last_id = last_id or tonumber(redis.call("HGET", directory.ids, "last")) or 0
    if tonumber(id) > last_id then
      last_id = tonumber(id)
      redis.call("HSET", directory.ids, "last", id)
    end
  end
  return redis.call("ZADD", directory.people, "CH", created, id) == 1
end

---@param id string
---@return boolean
function directory.remove(id)
  return redis.call("ZREM", directory.people, id) == 1
end

return directory
