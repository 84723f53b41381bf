-- A page whose items a script writes as JSON; see listing.h.
local listing = {}

-- Together these bound the time that one page takes.
local BYTES_MAX = 512 * 1024
local LOOKUPS_MAX = 2500

--- Returns {total, 1 if more follow, {member, score, item, ...}}, cut short if the items are large.
---@param page table as page.read returns it
---@param write fun(member: string, score: string): string, integer? the item, and its lookups
---@return table
function listing.expand(page, write)
  local entries, rows, bytes, lookups = page[3], {}, 0, 0
  for index = 1, #entries, 2 do
    if bytes > BYTES_MAX or lookups > LOOKUPS_MAX then
      return { page[1], 1, rows }
    end
    local item, cost = write(entries[index], entries[index + 1])
    bytes, lookups = bytes + #item, lookups + (cost or 1)
    rows[#rows + 1] = entries[index]
    rows[#rows + 1] = entries[index + 1]
    rows[#rows + 1] = item
  end
  return { page[1], page[2], rows }
end

return listing
