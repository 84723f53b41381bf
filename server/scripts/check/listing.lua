-- What the site's indexes say of a person and a handle.
-- Arguments: the id, the handle or "".
-- Returns {inspect.trail, its time in the directory, {the ids that have the handle}, 1 if the
-- id counter is clear of it}.
local directory = require("lib.directory")
local inspect = require("lib.inspect")
local store = require("lib.store")

local id, handle = store.arg(1), store.arg(2)

local usernames, holders = directory.usernames, {}
local from, to = "[" .. handle .. "\t", "(" .. handle .. "\n"
for index, entry in ipairs(redis.call("ZRANGEBYLEX", usernames, from, to, "LIMIT", 0, 10)) do
  holders[index] = entry:sub(#from)
end
local last = tonumber(redis.call("HGET", directory.ids, "last")) or 0
local is_counted = #id > 15 or not id:find("^[1-9]%d*$") or tonumber(id) <= last

return {
  inspect.trail("claim site " .. id .. " " .. handle),
  redis.call("ZSCORE", directory.people, id),
  holders,
  is_counted and 1 or 0,
}
