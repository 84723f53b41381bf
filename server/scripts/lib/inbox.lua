-- An account's stored events: "SEQ KIND AT REST", oldest first. Notices have a list of their own,
-- so that a flood of fans cannot push them out.
local feed = require("lib.feed")
local store = require("lib.store")

local inbox = {}

local KEEP = 500
local TRIM_ABOVE = 550
-- A place in an entry that is past the start of its time.
local BEFORE_REST = 24
local FORK_US = 60 * 1000000
local LISTS = { "inbox", "notices" }

---@param entry string
---@return number
local function seq_of(entry)
  return tonumber(entry:match("^%d+"))
end

--- Remembers the newest seq that was dropped, so that a replay from before it can say `gap`.
---@param me Account
---@param key string
local function trim(me, key)
  local dropped = seq_of(redis.call("LINDEX", key, -KEEP - 1))
  redis.call("LTRIM", key, -KEEP, -1)
  if dropped > (tonumber(redis.call("HGET", me.key, "dropped")) or 0) then
    redis.call("HSET", me.key, "dropped", store.digits(dropped))
  end
end

--- Stores an event and publishes it with the seq before it, by which a worker sees a missed one.
---@param me Account
---@param kind "f"|"m"|"q"|"a"|"n" new_fan, now_mutual, follow_request, follow_accepted, notice
---@param rest string
---@param fans? string
function inbox.push(me, kind, rest, fans)
  local previous = me.seq
  -- Both have 16 digits, or the first is "0", so they compare as text.
  local seq = previous < store.now_us_text and store.now_us_text or store.digits(previous + 1)
  local entry = seq .. " " .. kind .. " " .. store.now_ms_text .. " " .. rest
    .. (fans and " " or "") .. (fans or "")
  local key = me.base .. (kind == "n" and "notices" or "inbox")
  if redis.call("RPUSH", key, entry) > TRIM_ABOVE then
    trim(me, key)
  end
  redis.call("HSET", me.key, "seq", seq)
  me.seq = seq
  feed.tell(me.id, me.id .. " e " .. previous .. " " .. entry)
end

--- How many entries of a list are later than `seq`, and its length.
---@param key string
---@param seq number
---@return integer, integer
local function count_later(key, seq)
  local length = redis.call("LLEN", key)
  local low, high = 0, length
  while low < high do
    local middle = math.floor((low + high) / 2)
    if seq_of(redis.call("LINDEX", key, -middle - 1)) > seq then
      low = middle + 1
    else
      high = middle
    end
  end
  return low, length
end

--- Returns the seq read up to, the unread count, and the newest seq that was dropped.
---@param me Account
---@return number, integer, number
function inbox.marks(me)
  local fields = redis.call("HMGET", me.key, "read", "dropped")
  local read, unread = tonumber(fields[1]) or 0, 0
  if read < tonumber(me.seq) then
    for _, name in ipairs(LISTS) do
      unread = unread + count_later(me.base .. name, read)
    end
  end
  return read, unread, tonumber(fields[2]) or 0
end

--- Sends `read` to the account's connections, and returns the unread count.
---@param me Account
---@return integer
function inbox.tell_unread(me)
  local read, unread = inbox.marks(me)
  feed.tell(me.id, me.id .. " u " .. store.digits(read) .. " " .. unread)
  return unread
end

--- Adds up to `count` entries of one list that come after `seq` in the order asked for.
---@param found table[]
---@param key string
---@param is_oldest_first boolean
---@param seq number
---@param count integer
---@return integer length
local function gather(found, key, is_oldest_first, seq, count)
  local later, length = count_later(key, is_oldest_first and seq or seq - 1)
  -- Counted from the newest.
  local first, last = later, later + count - 1
  if is_oldest_first then
    first, last = math.max(later - count, 0), later - 1
  end
  if last >= 0 then
    for _, entry in ipairs(redis.call("LRANGE", key, -last - 1, -first - 1)) do
      found[#found + 1] = { order = seq_of(entry) * (is_oldest_first and 1 or -1), entry = entry }
    end
  end
  return length
end

--- A page of both lists, merged. Returns the entries, whether more follow, and the total.
---@param me Account
---@param is_oldest_first boolean
---@param after number|nil a seq
---@param offset integer
---@param limit integer
---@return string[], boolean, integer
function inbox.read(me, is_oldest_first, after, offset, limit)
  local found, total = {}, 0
  after = after or (is_oldest_first and 0 or math.huge)
  for _, name in ipairs(LISTS) do
    total = total + gather(found, me.base .. name, is_oldest_first, after, offset + limit + 1)
  end
  table.sort(found, function(a, b)
    return a.order < b.order
  end)
  local entries = {}
  for index = offset + 1, math.min(offset + limit, #found) do
    entries[#entries + 1] = found[index].entry
  end
  return entries, #found > offset + limit, total
end

--- Whether this inbox never held the event `seq`, but holds one from just before it. In a failover
--- the old primary may have sent the first, while the new one was already storing the second.
---@param me Account
---@param seq number
---@return boolean
function inbox.has_forked(me, seq)
  if seq == tonumber(me.seq) then
    return false
  end
  local entry = inbox.read(me, false, seq + 1, 0, 1)[1]
  return entry ~= nil and seq_of(entry) < seq and seq - seq_of(entry) < FORK_US
end

--- Removes every event about `other`.
---@param me Account
---@param other string
function inbox.purge(me, other)
  local key, word, newest = me.base .. "inbox", " " .. other, nil
  for _, entry in ipairs(redis.call("LRANGE", key, 0, -1)) do
    if entry:find(word, BEFORE_REST, true) and entry:match("^%d+ . %d+ (%S+)") == other then
      redis.call("LREM", key, 1, entry)
      newest = seq_of(entry)
    end
  end
  if newest and newest > (tonumber(redis.call("HGET", me.key, "read")) or 0) then
    inbox.tell_unread(me)
  end
end

return inbox
