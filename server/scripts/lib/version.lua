-- On Cluster a view travels between two calls, so it can be overtaken. Each carries a version from
-- its slot's clock, and a side applies only views later than the last one that it saw of the pair.
local journal = require("lib.journal")
local store = require("lib.store")

local version = {}

local CLOCK = "seen clock"
local FLAGS = { "is_gone", "has_forgotten", "fan_at", "request_at", "blocks", "mutes", "is_tied" }

--- A full Redis refuses a script's first write unless it removes something. Once one half of a
--- change is stored, the other must follow.
---@param member string
---@param score string
local function store_even_if_full(member, score)
  redis.call("ZREM", journal.recent, member)
  redis.call("ZADD", journal.recent, score, member)
end

--- The view as text, with a new version.
---@param view View
---@return string
function version.pack(view)
  local last = tonumber(redis.call("ZSCORE", journal.recent, CLOCK)) or 0
  local words = { store.digits(math.max(last + 1, store.now_us)) }
  store_even_if_full(CLOCK, words[1])
  for index, name in ipairs(FLAGS) do
    words[index + 1] = view[name] == true and "1" or view[name] or "-"
  end
  return table.concat(words, " ")
end

--- Returns the view, or nil if this side has seen a later one.
---@param this Side
---@param text string
---@return View|nil
function version.unpack(this, text)
  local next_word = text:gmatch("%S+")
  local number, seen = next_word(), "seen " .. this.me.id .. " " .. this.other
  if tonumber(number) <= (tonumber(redis.call("ZSCORE", journal.recent, seen)) or 0) then
    return nil
  end
  store_even_if_full(seen, number)
  local view = {}
  for _, name in ipairs(FLAGS) do
    local word = next_word()
    view[name] = word ~= "-" and word
  end
  return view
end

return version
