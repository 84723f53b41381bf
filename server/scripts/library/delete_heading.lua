-- Arguments: an author or a topic.
-- Returns {"ok" or "unknown", the id, stamp, {unsettled headings}}.
local catalog = require("lib.catalog")
local feed = require("lib.feed")
local heading = require("lib.heading")
local store = require("lib.store")

local id = store.arg(1)
if not catalog.name_of(id) then
  return { "unknown", id }
end
heading.delete(id)
return feed.send({ "ok", id, store.now_us_text, heading.unsettled })
