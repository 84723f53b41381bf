-- Whether a JWT holds. Writes nothing.
--
-- Arguments: id, the token's digest, when it was issued or 0. The first time, also its username,
--   name and avatar, each "" if absent.
-- Result: {"revoked"}, {"suspended"}, or {"ok" or "unsaved", the earliest time of issue that the
--   next revocation is sure to cover}. "unsaved" asks for the user and its claims to be written.
local profile = require("lib.profile")
local store = require("lib.store")

local CLAIMED = { "username", "name", "avatar" }

local id, issued_ms, is_first = store.arg(1), tonumber(store.arg(3)), store.arg(4) ~= nil
local user = profile.fields(
  store.key(id, "user"),
  { "state", "suspended", "not_before", "pinned", unpack(CLAIMED) }
)
local not_before = tonumber(user.not_before) or -1

if issued_ms <= not_before or redis.call("ZSCORE", store.key(id, "tokens"), store.arg(2)) then
  return { "revoked" }
elseif user.suspended then
  return { "suspended" }
elseif not is_first then
  return { user.state == "gone" and "revoked" or "ok", issued_ms }
end

local is_saved = user.state == "live"
for index, field in ipairs(CLAIMED) do
  local claim = store.arg(3 + index)
  if claim ~= "" and claim ~= user[field] and not profile.is_outranked(user, field, "claims") then
    is_saved = false
  end
end
return { is_saved and "ok" or "unsaved", math.max(store.now_ms, not_before + 1) }
