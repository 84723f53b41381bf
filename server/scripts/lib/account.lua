-- What scripts need to know of an account, read once for each run.
local journal = require("lib.journal")
local store = require("lib.store")

local account = {}

---@class Account
---@field id string
---@field base string the start of its keys
---@field key string its hash
---@field is_live boolean
---@field is_private string|false
---@field is_suspended string|false
---@field is_tied string|boolean whether it has any ties
---@field is_stale string|boolean whether history and ranking already wait for its count
---@field seq string of its newest stored event

local opened = {}
local before_id = store.prefix .. ":{"

local FIELDS = {
  is_private = "private", is_suspended = "suspended", is_tied = "tied", is_stale = "stale",
  seq = "seq",
}

-- Each field costs a few percent of a follow, so most are read only when they are first used.
local READS_THE_REST = {
  __index = function(me, name)
    me[name] = redis.call("HGET", me.key, FIELDS[name]) or name == "seq" and "0"
    return me[name]
  end,
}

---@param id string
---@param is_followed? boolean it is about to decide on a follow, so what that needs is read at once
---@return Account
function account.open(id, is_followed)
  local me = opened[id]
  if me then
    return me
  end
  local base = before_id .. id .. "}:"
  local key = base .. "user"
  if is_followed then
    local found = redis.call("HMGET", key, "seq", "tied", "private", "stale")
    me = {
      id = id, base = base, key = key,
      -- Deletion removes `seq`.
      is_live = found[1] ~= false or redis.call("HGET", key, "state") == "live",
      seq = found[1] or "0", is_tied = found[2], is_private = found[3], is_stale = found[4],
    }
  else
    me = { id = id, base = base, key = key, is_live = redis.call("HGET", key, "state") == "live" }
  end
  opened[id] = setmetatable(me, READS_THE_REST)
  return me
end

--- Has history and ranking brought up to date later, off the path of the change itself.
---@param me Account
function account.recount_later(me)
  if me.is_live and not me.is_stale then
    me.is_stale = true
    redis.call("HSET", me.key, "stale", "1")
    journal.add("count", me.id)
  end
end

--- Why the viewer may not read this account's lists, or nil. The backend is the empty viewer.
---@param me Account
---@param viewer string
---@return "unknown"|"blocked"|"private"|nil
function account.refusal(me, viewer)
  if not me.is_live then
    return "unknown"
  elseif viewer == "" or viewer == me.id then
    return nil
  elseif me.is_tied and redis.call("ZSCORE", me.base .. "blocked", viewer) then
    return "blocked"
  elseif me.is_private and not redis.call("ZSCORE", me.base .. "fans", viewer) then
    return "private"
  end
end

return account
