-- Arguments: the account, the step in ms, `from` and `to` in ms (-1 if absent), the most points.
-- Returns nil for an unknown account, else {the first step's start, {fans at each step's end}}.
local history = require("lib.history")
local store = require("lib.store")

local id, step = store.arg(1), tonumber(store.arg(2))
local from, to, most = tonumber(store.arg(3)), tonumber(store.arg(4)), tonumber(store.arg(5))

if redis.call("HGET", store.key(id, "user"), "state") ~= "live" then
  return false
end

local current = math.floor(store.now_ms / step)
local last = to < 0 and current or math.min(math.floor(to / step), current)
local first = math.max(math.floor(from / step), last - most + 1, 0)

local fans_key = store.key(id, "fans")
local samples = redis.call("GET", store.key(id, "history")) or ""
local index = history.count(samples)

--- Must be asked about ever earlier times.
---@param time integer
---@return integer
local function fans_before(time)
  while index > 0 do
    local minute, fans = history.sample(samples, index)
    if minute * 60000 < time then
      return fans
    end
    index = index - 1
  end
  -- Nothing was recorded yet, as with an imported graph: today's fans tell when they came.
  return redis.call("ZCOUNT", fans_key, "-inf", "(" .. store.digits(time))
end

local points = {}
for number = last, first, -1 do
  points[number - first + 1] = number == current and redis.call("ZCARD", fans_key)
    or fans_before((number + 1) * step)
end
return { first * step, points }
