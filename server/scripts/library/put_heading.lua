-- Arguments: "author" or "topic"; its id, or "" for a new one; the name; the folded name.
-- Returns {"ok", "unknown" or "taken", the id that has the name, stamp, {unsettled headings}}.
local catalog = require("lib.catalog")
local feed = require("lib.feed")
local heading = require("lib.heading")
local store = require("lib.store")

local kind, id, name, folded = unpack(store.args(1))
local holder = heading.find(kind, folded)

if id == "" then
  id = holder or heading.create(kind, name, folded)
elseif not catalog.name_of(id) then
  return { "unknown", id }
elseif holder and holder ~= id then
  return { "taken", holder }
elseif catalog.name_of(id) ~= name then
  heading.set_name(id, name, folded)
end
return feed.send({ "ok", id, store.now_us_text, heading.unsettled })
