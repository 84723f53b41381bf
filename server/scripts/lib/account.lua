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

---@param id string
---@return Account
function account.open(id)
  local known = opened[id]
  if known then
    return known
  end
  local base = before_id .. id .. "}:"
  local key = base .. "user"
  local fields = redis.call("HMGET", key, "state", "private", "suspended", "tied", "stale", "seq")
  known = {
    id = id,
    base = base,
    key = key,
    is_live = fields[1] == "live",
    is_stale = fields[5],
    seq = fields[6] or "0",
  }
  -- Most accounts have none of these, and a smaller table is made faster.
  if fields[2] or fields[3] or fields[4] then
    known.is_private, known.is_suspended, known.is_tied = fields[2], fields[3], fields[4]
  end
  opened[id] = known
  return known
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
