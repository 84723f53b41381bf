-- Counts one try at an account's password. The address of its last login is not held to the limit,
-- so strangers cannot keep the owner out.
--
-- Arguments: id, the handle that led here or "", the address's digest, the limit a minute or 0.
-- Result: {ms to wait or 0, the password's hash}.
local profile = require("lib.profile")
local store = require("lib.store")

local WINDOW_MS = 60000

local key, handle = store.key(store.arg(1), "user"), store.arg(2)
local address, limit = store.arg(3), tonumber(store.arg(4))
local user = profile.fields(key, { "password", "handle", "login_from", "guess_start", "guesses" })

if not user.password or (handle ~= "" and handle ~= user.handle) then
  return { 0, false }
end
if limit > 0 and address ~= user.login_from then
  local left_ms = (tonumber(user.guess_start) or 0) + WINDOW_MS - store.now_ms
  if left_ms <= 0 then
    redis.call("HSET", key, "guess_start", store.now_ms_text, "guesses", 1)
  elseif tonumber(user.guesses) >= limit then
    return { left_ms, false }
  else
    redis.call("HINCRBY", key, "guesses", 1)
  end
end
return { 0, user.password }
