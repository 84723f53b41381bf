-- Makes the indexes hold what accounts/listing found.
--
-- Arguments for each user: id, created, handle, and two handles that it may have had before.
-- Result for each: {1 if anything changed, the other user who has the handle, the journal's stamp}.
local directory = require("lib.directory")
local journal = require("lib.journal")
local store = require("lib.store")

return store.each(0, 4, function(id, created, handle, ...)
  local is_changed
  if created == "" then
    is_changed = directory.remove(id)
  else
    is_changed = directory.add(id, created)
  end
  for _, old in ipairs({ ... }) do
    if old ~= "" and old ~= handle then
      is_changed = directory.release(id, old) or is_changed
    end
  end
  local owner = handle ~= "" and directory.owner(handle)
  if handle ~= "" and not owner then
    is_changed = directory.claim(id, handle)
  end
  -- Kept on this side too, in case a failover on the other loses the user's own entry.
  local is_journalled = is_changed and store.is_cluster
  local stamp = is_journalled and journal.add("claim", "site", id .. " " .. handle)
  return { is_changed and 1 or 0, owner ~= id and owner or false, stamp }
end)
