-- Removes delivered entries from the slot's outbox, and reads its head.
-- Arguments: how many entries to read; the delivered entries.
-- Returns {how many webhooks wait, the time in ms, {entries}}.
local outbox = require("lib.outbox")
local store = require("lib.store")

local window = tonumber(store.arg(1))

for _, entry in ipairs(store.args(2)) do
  -- The cap may have dropped it, and LREM would then search the whole list.
  if redis.call("LPOS", outbox.key, entry, "MAXLEN", window) then
    redis.call("LREM", outbox.key, 1, entry)
  end
end

return { (outbox.measure()), store.now_ms, redis.call("LRANGE", outbox.key, 0, window - 1) }
