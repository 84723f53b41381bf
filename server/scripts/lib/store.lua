-- Key names, arguments and the clock. store.c puts the header arguments first.
local store = {}

local HEADER = 5

store.prefix = ARGV[1]
-- The start of the keys that live beside this script's accounts: fw:slot:{TAG}:
store.slot = ARGV[2]
store.feed_channel = ARGV[3]
store.is_cluster = ARGV[4] == "1"
-- The private Redis loses no write that it has acknowledged.
store.is_private = ARGV[4] == "private"
-- How many webhooks may wait; 0 when none are recorded.
store.webhook_backlog = tonumber(ARGV[5])

-- One instant for the whole run. Lua writes only 14 digits of a number, so text is kept too.
local time = redis.call("TIME")
store.now_us = time[1] * 1000000 + time[2]
store.now_us_text = string.format("%d", store.now_us)
store.now_ms = math.floor(store.now_us / 1000)
store.now_ms_text = store.now_us_text:sub(1, -4)

local digits_of = {}

---@param number number
---@return string
function store.digits(number)
  local digits = digits_of[number]
  if not digits then
    digits = string.format("%d", number)
    digits_of[number] = digits
  end
  return digits
end

---@param index integer
---@return string
function store.arg(index)
  return ARGV[HEADER + index]
end

--- The arguments from `first` to the last.
---@param first integer
---@return string[]
function store.args(first)
  local rest = {}
  for index = HEADER + first, #ARGV do
    rest[#rest + 1] = ARGV[index]
  end
  return rest
end

---@param id string
---@param name string
---@return string
function store.key(id, name)
  return store.prefix .. ":{" .. id .. "}:" .. name
end

---@param area "site"|"library"
---@param name string
---@return string
function store.area_key(area, name)
  return store.prefix .. ":" .. area .. ":{" .. area .. "}:" .. name
end

--- False for authors and topics.
---@param id string
---@return boolean
function store.is_person(id)
  return not (id:find(":", 1, true) and (id:find("^author:%d+$") or id:find("^topic:%d+$")))
end

--- Calls `handle(id, ...)` for each item of a batch. An item is an id and `arity` more arguments,
--- and the items follow `shared` arguments.
---@param shared integer
---@param arity integer
---@param handle fun(id: string, ...: string): any
---@return any[]
function store.each(shared, arity, handle)
  local results, count = {}, 0
  for index = HEADER + shared + 1, #ARGV, arity + 1 do
    count = count + 1
    results[count] = handle(unpack(ARGV, index, index + arity)) or false
  end
  return results
end

return store
