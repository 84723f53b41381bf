-- A profile has three sources. Claims and put_user write to the user's hash, where `pinned` holds a
-- letter for each field that put_user has set. What --profile-url said lives in a hash of its own,
-- which expires, and shows in the fields that are not pinned.
local store = require("lib.store")

local profile = {}

profile.pins = { username = "u", name = "n", surname = "s", avatar = "a", data = "d" }
-- A fetched username is indexed, so it stays in the user's hash, safe from claims.
profile.FETCHED_USERNAME = "f"
profile.FETCHED_FIELDS = { "name", "surname", "avatar", "data" }
profile.KEPT_SECONDS = 24 * 3600

--- The fields of a hash by name; an absent one is false.
---@param key string
---@param names string[]
---@return table<string, string|false>
function profile.fields(key, names)
  local values, fields = redis.call("HMGET", key, unpack(names)), {}
  for index, name in ipairs(names) do
    fields[name] = values[index]
  end
  return fields
end

---@param user table
---@param letter string
---@return boolean
function profile.has_pin(user, letter)
  return user.pinned and user.pinned:find(letter, 1, true) ~= nil
end

--- Whether a stronger source than this one has set the field.
---@param user table
---@param field string
---@param source "claims"|"fetch"|"put"
---@return boolean
function profile.is_outranked(user, field, source)
  if source == "put" then
    return false
  end
  return profile.has_pin(user, profile.pins[field])
    or (source == "claims" and field == "username"
      and profile.has_pin(user, profile.FETCHED_USERNAME))
end

--- Lays the fetched profile over the user. Returns whether there was one.
---@param id string
---@param user table
---@return boolean
local function add_fetched(id, user)
  local key = store.key(id, "profile")
  local fetched = profile.fields(key, { "found", unpack(profile.FETCHED_FIELDS) })
  if fetched.found == "1" then
    redis.call("EXPIRE", key, profile.KEPT_SECONDS)
  end
  for _, field in ipairs(profile.FETCHED_FIELDS) do
    if fetched[field] and not profile.is_outranked(user, field, "fetch") then
      user[field] = fetched[field]
    end
  end
  return fetched.found ~= false
end

local SHOWN = {
  "state", "private", "suspended", "username", "name", "avatar", "data", "surname", "created",
  "handle", "refreshed", "pinned",
}

--- The row that profile_row.h describes.
---@param id string
---@param has_backend boolean whether --profile-url is set
---@return table
function profile.read(id, has_backend)
  local user = profile.fields(store.key(id, "user"), SHOWN)
  local is_lacking = false
  if has_backend and user.state == "live" and store.is_person(id) then
    local is_all_pinned = profile.is_outranked(user, "username", "fetch")
      and profile.is_outranked(user, "name", "fetch")
      and profile.is_outranked(user, "avatar", "fetch")
    is_lacking = not add_fetched(id, user) and not is_all_pinned
  end
  local row = {}
  for index, name in ipairs(SHOWN) do
    row[index] = user[name]
  end
  row[#row + 1] = is_lacking and 1 or 0
  return row
end

return profile
