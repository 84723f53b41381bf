// What both peers share: settings, token check and the one Lua script behind `follow`.
import { createHmac, timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";

const { PORT, REDIS_URL, JWT_SECRET, TLS_CERT, TLS_KEY } = process.env;
export const port = Number(PORT);
export const redisUrl = REDIS_URL;
export const tls = { cert: readFileSync(TLS_CERT, "utf8"), key: readFileSync(TLS_KEY, "utf8") };

export function userFromToken(token) {
  const [header, body, signature] = token.split(".");
  const expected = createHmac("sha256", JWT_SECRET).update(`${header}.${body}`).digest();
  if (!timingSafeEqual(expected, Buffer.from(signature, "base64url"))) {
    throw new Error("bad token");
  }
  const claims = JSON.parse(Buffer.from(body, "base64url"));
  if (claims.exp * 1000 < Date.now()) {
    throw new Error("expired token");
  }
  return {
    id: claims.sub,
    username: claims.preferred_username,
    name: claims.name,
    avatar: claims.picture,
  };
}

// ARGV: fan, target, time in ms, the fan's profile as JSON, "1" to publish from the script.
// Returns {changed, mutual, fans, seq}.
export const FOLLOW = `
local a, b, at, profile, publish = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5] == '1'
if redis.call('EXISTS', 'uinfo:' .. b) == 0 then return redis.error_reply('not_found') end
if redis.call('ZSCORE', 'gz:' .. b .. ':blocked', a) then return redis.error_reply('blocked') end
if redis.call('ZADD', 'gz:' .. a .. ':follow', 'NX', at, b) == 0 then return {0, 0, 0, 0} end
redis.call('ZADD', 'gz:' .. b .. ':fans', at, a)
local fans = redis.call('ZCARD', 'gz:' .. b .. ':fans')
local function notify(user, kind, other, who)
  local seq = redis.call('INCR', 'gz:' .. user .. ':seq')
  redis.call('XADD', 'gz:' .. user .. ':inbox', 'MAXLEN', '~', '1000', seq .. '-0', kind, other)
  if publish then
    redis.call('PUBLISH', 'user:' .. user, '{"jsonrpc":"2.0","method":"' .. kind .. '","params":{"seq":' .. seq ..
      ',"at":' .. at .. ',"user":' .. who .. ',"fans":' .. fans .. '}}')
  end
  return seq
end
local seq = notify(b, 'new_fan', a, profile)
local mutual = redis.call('ZSCORE', 'gz:' .. a .. ':fans', b) and 1 or 0
if mutual == 1 then
  redis.call('ZADD', 'gz:' .. a .. ':mutual', at, b)
  redis.call('ZADD', 'gz:' .. b .. ':mutual', at, a)
  notify(b, 'now_mutual', a, profile)
  notify(a, 'now_mutual', b, redis.call('GET', 'uinfo:' .. b))
end
if publish then
  redis.call('PUBLISH', 'counts:' .. b, '{"jsonrpc":"2.0","method":"counts","params":{"user":"' .. b .. '","fans":' .. fans .. '}}')
end
return {1, mutual, fans, seq}`;
