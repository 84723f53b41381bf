-- Creates or changes users; see users.h. One Redis keeps the indexes in step here. On Cluster the
-- username was claimed beforehand, and the indexes are settled afterwards.
--
-- Arguments: source, clash, which, spares passwords, is a dry run. Then for each user: id, stamp,
--   handle, whether the claim failed, the pins that an import carries, and FIELDS. Each of the last
--   is "" if it is not given, or "=" and its value.
-- Result for each: {outcome, 1 if the username is taken}. On Cluster, if the indexes must follow,
--   also the journal's stamp, the old handle, and {created, handle}.
local account = require("lib.account")
local directory = require("lib.directory")
local feed = require("lib.feed")
local journal = require("lib.journal")
local profile = require("lib.profile")
local store = require("lib.store")
local tokens = require("lib.tokens")

local CREATED, CHANGED, UNCHANGED, DELETED, HAS_PASSWORD, EXCLUDED, ERASING = 0, 1, 2, 3, 4, 5, 6
local FIELDS =
  { "username", "name", "surname", "avatar", "data", "private", "suspended", "password" }
local STORED = { "state", "created", "handle", "pinned", "not_before", "refreshed", unpack(FIELDS) }
-- How long to remember that the app's backend knows nothing of a user.
local NOT_FOUND_SECONDS = 300

local source, clash, which = store.arg(1), store.arg(2), store.arg(3)
local spares_passwords, is_dry_run = store.arg(4) == "1", store.arg(5) == "1"

--- The outcome for a user who must be left alone, if this is one.
---@param id string
---@param user table
---@param stamp string
---@return integer?
local function refusal(id, user, stamp)
  if (which == "new" and user.state) or (which == "existing" and not user.state) then
    return EXCLUDED
  elseif user.state == "gone" then
    if source ~= "claims" or tonumber(stamp) <= (tonumber(user.not_before) or 0) then
      return DELETED
    end
    return redis.call("ZSCORE", journal.pending, "erase " .. id .. " ") and ERASING or nil
  elseif spares_passwords and user.password then
    return HAS_PASSWORD
  elseif source == "fetch" and (user.refreshed or "0") ~= stamp then
    return EXCLUDED
  end
end

--- A field that comes from another store keeps the rank that it had there.
---@param field string
---@param carried string|false
---@return string
local function source_of(field, carried)
  local letter = profile.pins[field]
  if not carried or not letter or carried:find(letter) then
    return source
  end
  return field == "username" and carried:find(profile.FETCHED_USERNAME) and "fetch" or "claims"
end

--- The given fields that this source may set. False removes one.
---@param user table
---@param values string[]
---@param carried string|false
---@return table<string, string|false>
local function read_wanted(user, values, carried)
  local wanted = {}
  for index, field in ipairs(FIELDS) do
    if values[index] ~= "" and not profile.is_outranked(user, field, source_of(field, carried)) then
      wanted[field] = values[index] ~= "=" and values[index]:sub(2)
    end
  end
  return wanted
end

---@param id string
---@param handle string
---@param claim_failed string
---@return boolean
local function is_taken(id, handle, claim_failed)
  if store.is_cluster then
    return claim_failed == "1"
  end
  return (directory.owner(handle) or id) ~= id
end

---@param wanted table
---@return string
local function earned_pins(wanted)
  local letters = ""
  for _, field in ipairs(FIELDS) do
    local letter = source == "put" and profile.pins[field]
      or (source == "fetch" and field == "username" and profile.FETCHED_USERNAME)
    if letter and wanted[field] ~= nil then
      letters = letters .. letter
    end
  end
  return letters
end

--- A carried pin may hold a field empty, but must not hold a value other than the one it came with.
---@param user table
---@param wanted table
---@param carried string
---@param is_username_taken boolean
---@return string
local function fitting_pins(user, wanted, carried, is_username_taken)
  for field, letter in pairs(profile.pins) do
    local is_username = field == "username"
    if wanted[field] == nil and (user[field] or is_username and is_username_taken) then
      local unfit = is_username and letter .. profile.FETCHED_USERNAME or letter
      carried = carried:gsub("[" .. unfit .. "]", "")
    end
  end
  return carried
end

---@param user table
---@param letters string
---@return string|false
local function add_pins(user, letters)
  local pinned = user.pinned or ""
  for letter in letters:gmatch(".") do
    if not profile.has_pin(user, letter) then
      pinned = pinned .. letter
    end
  end
  return pinned ~= "" and pinned
end

--- Moves what expires out of `wanted`, into the fetched profile.
---@param id string
---@param wanted table
local function keep_fetched(id, wanted)
  local key, is_found = store.key(id, "profile"), next(wanted) ~= nil
  local fields = { "found", is_found and "1" or "0" }
  for _, field in ipairs(profile.FETCHED_FIELDS) do
    if wanted[field] then
      fields[#fields + 1], fields[#fields + 2] = field, wanted[field]
    end
    wanted[field] = nil
  end
  redis.call("HSET", key, unpack(fields))
  redis.call("EXPIRE", key, is_found and profile.KEPT_SECONDS or NOT_FOUND_SECONDS)
  feed.profile(id)
end

---@param id string
---@param changes table<string, string|false>
local function save(id, changes)
  local set, removed = {}, {}
  for field, value in pairs(changes) do
    if value then
      set[#set + 1], set[#set + 2] = field, value
    else
      removed[#removed + 1] = field
    end
  end
  if #set > 0 then
    redis.call("HSET", store.key(id, "user"), unpack(set))
  end
  if #removed > 0 then
    redis.call("HDEL", store.key(id, "user"), unpack(removed))
  end
  feed.profile(id)
end

--- What follows from a change to a user who was already there.
---@param id string
---@param changes table
local function spread(id, changes)
  if changes.password ~= nil then
    tokens.revoke_others(id)
  elseif changes.suspended then
    feed.recheck(id)
  end
  if changes.private ~= nil or changes.suspended ~= nil then
    account.recount_later(account.open(id))
    feed.changed(id)
  end
end

---@param id string
---@param user table as it was
---@param changes table
---@param result table
local function update_indexes(id, user, changes, result)
  local handle = changes.handle or (changes.handle == nil and user.handle)
  if store.is_cluster then
    result[3] = journal.add("listing", id, user.handle or "")
    result[4] = user.handle or ""
    result[5] = { changes.created or user.created, handle or "" }
    return
  end
  if user.handle then
    directory.release(id, user.handle)
  end
  if handle then
    directory.claim(id, handle)
  end
  if changes.created then
    directory.add(id, changes.created)
  end
end

---@param id string
---@param user table
---@param changes table loses the fields that already have their value
---@param result table gets the outcome
local function apply(id, user, changes, result)
  for field, value in pairs(changes) do
    if value == user[field] then
      changes[field] = nil
    end
  end
  result[1] = changes.state and CREATED or (next(changes) and CHANGED or UNCHANGED)
  if is_dry_run or result[1] == UNCHANGED then
    return
  end
  save(id, changes)
  if result[1] == CHANGED then
    spread(id, changes)
  end
  if changes.state or changes.handle ~= nil then
    update_indexes(id, user, changes, result)
  end
end

local function write(id, stamp, handle, claim_failed, pins, ...)
  local user = profile.fields(store.key(id, "user"), STORED)
  local refused = refusal(id, user, stamp)
  if refused then
    return { refused, 0 }
  end
  local carried = pins ~= "" and pins:sub(2)
  local wanted, result = read_wanted(user, { ... }, carried), { UNCHANGED, 0 }
  if source == "fetch" then
    keep_fetched(id, wanted)
  end
  if wanted.username and is_taken(id, handle, claim_failed) then
    result[2] = 1
    if clash == "refuse" then
      return result
    elseif clash == "null" then
      wanted.username = false
    else
      wanted.username = nil
    end
  end
  local letters = carried and fitting_pins(user, wanted, carried, result[2] == 1)
  wanted.pinned = add_pins(user, letters or earned_pins(wanted))
  wanted.handle = wanted.username and handle
  if user.state ~= "live" then
    wanted.state = "live"
    wanted.created = source == "put" and stamp ~= "0" and stamp or store.now_ms_text
  end
  apply(id, user, wanted, result)
  return result
end

return feed.send(store.each(5, 4 + #FIELDS, write))
