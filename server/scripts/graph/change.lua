-- On one Redis: runs whole changes, in order.
-- Arguments: the follow limits (lib/limits.lua), the changes as lines (lib/pair.lua).
-- Returns an outcome (lib/outcome.lua) for each.
local feed = require("lib.feed")
local mirror = require("lib.mirror")
local outbox = require("lib.outbox")
local outcome = require("lib.outcome")
local pair = require("lib.pair")
local side = require("lib.side")
local store = require("lib.store")

---@param change Change
---@return integer
local function run(change)
  local speaker = pair.open(change, true)
  local listener = pair.open(change, false, speaker)
  local refusal = pair.admit(change, listener)
  if refusal then
    return refusal
  end
  local result, view = pair.decide(change, speaker)
  local is_changed = pair.is_change(result)
  if is_changed or change.kind == "settle" then
    view = view or mirror.view(speaker)
    local answers = pair.conclude(change, listener, view, is_changed)
    while answers do
      speaker, listener = listener, speaker
      view = mirror.answer(speaker, view)
      answers = mirror.apply(listener, view, "settle")
    end
    side.close(speaker)
    side.close(listener)
  end
  return result
end

--- One change's failure must not take the others with it.
---@param problem string|table
---@return integer
local function failure(problem)
  local message = type(problem) == "table" and problem.err or tostring(problem)
  if message:find("OOM ", 1, true) then
    return outcome.FULL
  end
  -- This Redis takes no writes at all, so nothing has changed, and the caller may try elsewhere.
  if message:find("READONLY ") or message:find("MISCONF ") or message:find("NOREPLICAS ") then
    error(problem, 0)
  end
  redis.log(redis.LOG_WARNING, "fanwire: a change failed: " .. message)
  return outcome.FAILED
end

local results, count, lines, position = {}, 0, store.arg(2), 1
while position <= #lines do
  local change
  change, position = pair.read(lines, position)
  local is_ok, result = pcall(run, change)
  count = count + 1
  results[count] = is_ok and result or failure(result)
end
outbox.flush()
return feed.send(results)
