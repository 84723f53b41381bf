local store = require("lib.store")

local audience = {}

--- These fans, less those who mute the account, as one line.
---@param id string
---@param fans string[]
---@return string
function audience.line(id, fans)
  local muters = store.key(id, "muters")
  if #fans == 0 or redis.call("EXISTS", muters) == 0 then
    return table.concat(fans, " ")
  end
  local hearing = {}
  for index, mutes in ipairs(redis.call("SMISMEMBER", muters, unpack(fans))) do
    hearing[#hearing + 1] = mutes == 0 and fans[index] or nil
  end
  return table.concat(hearing, " ")
end

return audience
