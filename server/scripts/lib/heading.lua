-- Authors and topics. Each is also an account, so that it can be followed. On one Redis the account
-- changes with the catalog. On Cluster it lies in another slot, and the journal covers the time
-- between. A script that changes a heading must end in `return feed.send(result)`.
local catalog = require("lib.catalog")
local erase = require("lib.erase")
local feed = require("lib.feed")
local journal = require("lib.journal")
local store = require("lib.store")

local heading = {}

--- The headings that this run has journaled, all with the stamp store.now_us_text.
heading.unsettled = {}

--- Makes the account agree with the catalog. A deleted one stays so: ids are never used again.
---@param id string
---@param name string|false false for a deleted heading
function heading.mirror(id, name)
  local key = store.key(id, "user")
  local state, old_name = unpack(redis.call("HMGET", key, "state", "name"))
  if state == "gone" then
    return
  elseif not name then
    erase.begin(id)
  elseif not state or name ~= old_name then
    redis.call("HSET", key, "state", "live", "name", name)
    redis.call("HSETNX", key, "created", store.now_ms_text)
    feed.profile(id)
  end
end

---@param id string
---@param name string|false
local function changed(id, name)
  if not store.is_cluster then
    heading.mirror(id, name)
  end
  if store.is_cluster or not name then
    -- An account called "library" would share the library's slot, and so its journal.
    journal.add("heading", "library", id)
    heading.unsettled[#heading.unsettled + 1] = id
  end
end

---@param kind "author"|"topic"
---@param folded string
---@return string|false
function heading.find(kind, folded)
  return redis.call("HGET", catalog.key(kind .. "_ids"), folded)
end

---@param id string
local function release_name(id)
  local kind = catalog.split(id)
  local folded = redis.call("HGET", catalog.key("folded"), id)
  if folded then
    redis.call("HDEL", catalog.key(kind .. "_ids"), folded)
    redis.call("ZREM", catalog.key(kind .. "_index"), folded)
  end
end

--- No other heading of the kind may have the name.
---@param id string
---@param name string
---@param folded string
function heading.set_name(id, name, folded)
  local kind = catalog.split(id)
  redis.call("HSET", catalog.key("names"), id, name)
  release_name(id)
  redis.call("HSET", catalog.key("folded"), id, folded)
  redis.call("HSET", catalog.key(kind .. "_ids"), folded, id)
  redis.call("ZADD", catalog.key(kind .. "_index"), 0, folded)
  changed(id, name)
end

---@param kind "author"|"topic"
---@param name string
---@param folded string
---@return string
function heading.create(kind, name, folded)
  local number = catalog.next_number(kind)
  local id = kind .. ":" .. number
  redis.call("ZADD", catalog.key(kind .. "s"), number, id)
  heading.set_name(id, name, folded)
  return id
end

--- Hides the heading at once. library/settle takes it off its books.
---@param id string
function heading.delete(id)
  release_name(id)
  redis.call("HDEL", catalog.key("names"), id)
  redis.call("HDEL", catalog.key("folded"), id)
  redis.call("ZREM", catalog.key(catalog.split(id) .. "s"), id)
  changed(id, false)
end

return heading
