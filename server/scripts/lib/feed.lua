-- Tells workers what a script did, in lines of "ID KIND REST". Lines are gathered, and a script
-- that adds any must end in `return feed.send(result)`.
--
-- On one Redis every line goes out in one message on one channel. On Cluster an account's lines go
-- to its own sharded channel, and only those that every worker needs go to all.
local store = require("lib.store")

local feed = {}

local for_all, for_all_count = {}, 0
local by_account = {}

---@param _ string the account
---@param line string
local function tell_all(_, line)
  for_all_count = for_all_count + 1
  for_all[for_all_count] = line
end

---@param id string
---@param line string
local function tell_listeners(id, line)
  local lines = by_account[id] or {}
  by_account[id] = lines
  lines[#lines + 1] = line
end

--- A line for the workers that listen to this account.
feed.tell = store.is_cluster and tell_listeners or tell_all

--- The profile changed, or whether the account exists, is private or is suspended.
---@param id string
function feed.profile(id)
  tell_all(id, id .. " p")
end

--- A token may have been revoked: each connection of this account confirms its own again.
---@param id string
function feed.recheck(id)
  feed.tell(id, id .. " k")
end

--- The account's counts or lists changed.
---@param id string
function feed.changed(id)
  feed.tell(id, id .. " c")
end

--- An `announcement` for the account's connected fans.
---@param id string
---@param data string compact JSON
function feed.announce(id, data)
  tell_all(id, id .. " a " .. store.now_ms_text .. " " .. data)
end

---@generic T
---@param result T
---@return T
function feed.send(result)
  if for_all_count > 0 then
    redis.call("PUBLISH", store.feed_channel, table.concat(for_all, "\n"))
  end
  for id, lines in pairs(by_account) do
    redis.call("SPUBLISH", store.key(id, "feed"), table.concat(lines, "\n"))
  end
  return result
end

return feed
