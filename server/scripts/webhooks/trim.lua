-- Arguments: how many webhooks the slot's outbox may keep. Returns nothing.
local outbox = require("lib.outbox")
local store = require("lib.store")

outbox.cap(tonumber(store.arg(1)))
