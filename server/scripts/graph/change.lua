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

local REFUSES_ALL = { READONLY = true, MISCONF = true, NOREPLICAS = true }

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

--- One change's failure must not take the others with it. Returns nil if Redis takes no writes at
--- all: nothing has changed then, and the caller may try elsewhere.
---@param message string
---@return integer|nil
local function failure(message)
  if message:find("OOM ", 1, true) then
    return outcome.FULL
  elseif REFUSES_ALL[message:match("^%u*")] then
    return nil
  end
  redis.log(redis.LOG_WARNING, "fanwire: a change failed: " .. message)
  return outcome.FAILED
end

local results, count, lines, position = {}, 0, store.arg(2), 1
while position <= #lines do
  local change
  change, position = pair.read(lines, position)
  local is_ok, result = pcall(run, change)
  if not is_ok then
    local message = type(result) == "table" and result.err or tostring(result)
    result = failure(message)
    if not result then
      return redis.error_reply(message)
    end
  end
  count = count + 1
  results[count] = result
end
outbox.flush()
return feed.send(results)
