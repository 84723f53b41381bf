-- On Cluster: runs one step of a change, on one of its two accounts.
-- Arguments: the follow limits (lib/limits.lua), the change's line (lib/pair.lua), the step, 1 on
-- the owning side, the view that the last step returned, and the outcome so far.
-- Returns {the outcome or nil, a view for the other side or nil, a journal entry's stamp or 0}.
--
-- A step that changes a side journals the pair in the same script. If the worker then dies, or a
-- failover undoes the other side, whoever finds the entry settles the pair.
local feed = require("lib.feed")
local journal = require("lib.journal")
local mirror = require("lib.mirror")
local outbox = require("lib.outbox")
local outcome = require("lib.outcome")
local pair = require("lib.pair")
local side = require("lib.side")
local store = require("lib.store")
local version = require("lib.version")

local change = pair.read(store.arg(2), 1)
local step = store.arg(3)
local this = pair.open(change, store.arg(4) == "1")
local result = tonumber(store.arg(6))
local view

if step == "admit" then
  return { pair.admit(change, this) or false, false, 0 }
elseif step == "decide" then
  result = pair.decide(change, this)
  if not this.me.is_live and change.kind ~= "settle" then
    -- No view: the account may exist by the time that one arrived, and would then be forgotten.
    return { result, "", 0 }
  end
  view = mirror.view(this)
else
  local received = store.arg(5) ~= "" and version.unpack(this, store.arg(5)) or nil
  local answers, is_mutual
  if step == "conclude" then
    answers, is_mutual = pair.conclude(change, this, received, pair.is_change(result))
  else
    answers = received and mirror.apply(this, received, "settle")
  end
  view = answers and mirror.answer(this, received or {})
  -- Of two follows that cross, each is decided before the other shows.
  if is_mutual and result == outcome.CHANGED + outcome.IS_FOLLOWING then
    result = result + outcome.IS_MUTUAL
  end
end

local kind, stamp = change.is_import and "import" or "pair", 0
if this.is_changed and view then
  -- An entry that was already there may stand for more than this change will finish, so it stays.
  local added_at, is_new = journal.add(kind, this.me.id, this.other)
  stamp = is_new and added_at or 0
elseif this.is_changed then
  journal.add_finished(kind, this.me.id, this.other)
end
side.close(this)
outbox.flush()
return feed.send({ result, view and version.pack(view) or false, stamp })
