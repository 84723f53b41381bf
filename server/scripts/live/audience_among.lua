-- Which of some users should hear an account's announcements.
-- Arguments: the id, then the users.
-- Returns {a line of ids}.
local audience = require("lib.audience")
local store = require("lib.store")

local id, users, fans = store.arg(1), store.args(2), {}
for index, at in ipairs(redis.call("ZMSCORE", store.key(id, "fans"), unpack(users))) do
  fans[#fans + 1] = at and users[index] or nil
end
return { audience.line(id, fans) }
