-- `top`: the public, live, not suspended people who have a fan, scored by their fans.
local store = require("lib.store")

local ranking = {}

ranking.key = store.area_key("site", "top")

--- The account's score, which is 0 if it is not ranked, and its fans, which is nil unless it lives.
---@param id string
---@return integer, integer?
function ranking.score(id)
  local user = redis.call("HMGET", store.key(id, "user"), "state", "private", "suspended")
  if user[1] ~= "live" then
    return 0
  end
  local fans = redis.call("ZCARD", store.key(id, "fans"))
  local is_ranked = store.is_person(id) and not user[2] and not user[3]
  return is_ranked and fans or 0, fans
end

---@param id string
---@param score integer
function ranking.place(id, score)
  if score > 0 then
    redis.call("ZADD", ranking.key, score, id)
  else
    redis.call("ZREM", ranking.key, id)
  end
end

return ranking
