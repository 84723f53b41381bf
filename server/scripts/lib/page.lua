-- A page of a sorted set at any depth; see list.h.
local store = require("lib.store")

local page = {}

---@class Query
---@field is_oldest_first boolean
---@field limit integer
---@field offset integer
---@field score string
---@field member string empty without a cursor

--- Reads the five arguments that start at `first`.
---@param first integer
---@return Query
function page.query(first)
  return {
    is_oldest_first = store.arg(first) == "1",
    limit = tonumber(store.arg(first + 1)),
    offset = tonumber(store.arg(first + 2)),
    score = store.arg(first + 3),
    member = store.arg(first + 4),
  }
end

--- Redis orders equal scores by bytes, but Lua's `<` follows the locale.
---@param a string
---@param b string
---@return boolean
function page.sorts_before(a, b)
  for index = 1, math.min(#a, #b) do
    local left, right = a:byte(index), b:byte(index)
    if left ~= right then
      return left < right
    end
  end
  return #a < #b
end

--- How many entries sort before this place, and whether an entry is at it.
---@param key string
---@param score string
---@param member string
---@return integer, boolean
local function locate(key, score, member)
  if tonumber(redis.call("ZSCORE", key, member)) == tonumber(score) then
    return redis.call("ZRANK", key, member), true
  end
  -- Bisecting by rank costs the same among a million equal scores.
  local low = redis.call("ZCOUNT", key, "-inf", "(" .. score)
  local high = redis.call("ZCOUNT", key, "-inf", score)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if page.sorts_before(redis.call("ZRANGE", key, middle, middle)[1], member) then
      low = middle + 1
    else
      high = middle
    end
  end
  return low, false
end

--- The rank at which the page starts, counted in the query's order.
---@param key string
---@param query Query
---@param total integer
---@return integer
function page.start(key, query, total)
  if query.member == "" then
    return query.offset
  end
  local before, is_present = locate(key, query.score, query.member)
  if query.is_oldest_first then
    return before + (is_present and 1 or 0)
  end
  return total - before
end

--- Returns {total, 1 if more follow, {member, score, ...}}.
---@param key string
---@param query Query
---@return table
function page.read(key, query)
  local total = redis.call("ZCARD", key)
  local start = page.start(key, query, total)
  local stop = start + query.limit
  local command = query.is_oldest_first and "ZRANGE" or "ZREVRANGE"
  return { total, stop < total and 1 or 0, redis.call(command, key, start, stop - 1, "WITHSCORES") }
end

return page
