-- Deletes an account. It is hidden and signed out at once; eraser.c then removes its edges.
local feed = require("lib.feed")
local journal = require("lib.journal")
local outbox = require("lib.outbox")
local store = require("lib.store")

local erase = {}

local OWN_KEYS = {
  "user", "tokens", "history", "shares", "grants", "profile", "inbox", "notices", "notified",
  "intents",
}

--- The caller has checked that the account is live, and ends in `feed.send`.
---@param id string
function erase.begin(id)
  local key = store.key(id, "user")
  local not_before = redis.call("HGET", key, "not_before")
  for _, name in ipairs(OWN_KEYS) do
    redis.call("UNLINK", store.key(id, name))
  end
  redis.call("HSET", key, "state", "gone")
  if not_before then
    redis.call("HSET", key, "not_before", not_before)
  end
  journal.add("erase", id)
  journal.add("count", id)
  if store.webhook_backlog > 0 then
    outbox.add("delete", id, id, store.now_ms_text, false)
    outbox.flush()
  end
  feed.profile(id)
  feed.recheck(id)
  feed.changed(id)
end

return erase
