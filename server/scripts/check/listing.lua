-- What the site's indexes say of a person and a handle.
-- Arguments: the id, the handle or "".
-- Returns {inspect.trail, the time in the directory, and 1 or 0 for: the id counter is clear of the
-- id; `usernames` has the two together; a look-up of the handle finds this person}.
local directory = require("lib.directory")
local inspect = require("lib.inspect")
local store = require("lib.store")

local id, handle = store.arg(1), store.arg(2)

local last = tonumber(redis.call("HGET", directory.ids, "last")) or 0
local is_counted = #id > 15 or not id:find("^[1-9]%d*$") or tonumber(id) <= last

return {
  inspect.trail("claim site " .. id .. " " .. handle),
  redis.call("ZSCORE", directory.people, id),
  is_counted and 1 or 0,
  redis.call("ZSCORE", directory.usernames, handle .. "\t" .. id) and 1 or 0,
  directory.owner(handle) == id and 1 or 0,
}
