-- Cluster: holds usernames for users who are about to be written. The journal gives back one whose
-- writer dies.
--
-- Arguments: is a dry run. Then for each user: id, handle.
-- Result for each: {1 if another user has it}, and the journal's stamp if it is newly held.
local directory = require("lib.directory")
local journal = require("lib.journal")
local store = require("lib.store")

local is_dry_run = store.arg(1) == "1"

return store.each(1, 1, function(id, handle)
  local owner = directory.owner(handle)
  if owner or is_dry_run then
    return { (owner or id) ~= id and 1 or 0 }
  end
  directory.claim(id, handle)
  return { 0, (journal.add("claim", "site", id .. " " .. handle)) }
end)
