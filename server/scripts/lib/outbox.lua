-- Records webhooks with the write that causes them, in a list for each slot, oldest first.
--
-- An entry is "STAMP TYPE FROM TO AT ALERT", and its stamp makes it unique. One entry at the head,
-- "STAMP gap - - AT 0", stands for all that the cap has dropped, and each drop writes it anew.
local store = require("lib.store")

local outbox = {}

local PUSHES_PER_CALL = 1000
-- Lowering the cap under a long backlog takes several runs.
local DROPS_PER_RUN = 20000

outbox.key = store.slot .. "outbox"

local entries, count = {}, 0

---@param kind string
---@param from string
---@param to string
---@param at string
---@param is_alert boolean
---@return string
local function entry(kind, from, to, at, is_alert)
  local stamp = store.now_us_text .. "." .. count
  return table.concat({ stamp, kind, from, to, at, is_alert and "1" or "0" }, " ")
end

--- Does nothing while webhooks are off. The script must call outbox.flush before it ends.
---@param kind string the webhook's type
---@param from string
---@param to string an account in this script's slot
---@param at string milliseconds
---@param is_alert boolean
function outbox.add(kind, from, to, at, is_alert)
  if store.webhook_backlog > 0 then
    count = count + 1
    entries[count] = entry(kind, from, to, at, is_alert)
  end
end

--- How many webhooks wait, and the number of gap entries (0 or 1) before them.
---@return integer, integer
function outbox.measure()
  local head = redis.call("LINDEX", outbox.key, 0)
  local gaps = head and head:find("^%S+ gap ") and 1 or 0
  return redis.call("LLEN", outbox.key) - gaps, gaps
end

--- Drops the oldest webhooks beyond `limit`, and tells the worker that delivers what is left.
---@param limit integer
function outbox.cap(limit)
  local waiting, gaps = outbox.measure()
  local dropped = math.min(math.max(waiting - limit, 0), DROPS_PER_RUN)
  if dropped > 0 then
    redis.call("LTRIM", outbox.key, gaps + dropped, -1)
    redis.call("LPUSH", outbox.key, entry("gap", "-", "-", store.now_ms_text, false))
  end
  local hint = string.format("%d %d %s", waiting - dropped, dropped, outbox.key)
  redis.call("PUBLISH", store.feed_channel .. ":outbox", hint)
end

--- Writes what was added.
function outbox.flush()
  if count == 0 then
    return
  end
  for first = 1, count, PUSHES_PER_CALL do
    local last = math.min(first + PUSHES_PER_CALL - 1, count)
    redis.call("RPUSH", outbox.key, unpack(entries, first, last))
  end
  outbox.cap(store.webhook_backlog)
  entries, count = {}, 0
end

return outbox
