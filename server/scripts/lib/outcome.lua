-- The result of a change as one integer; graph.c reads it. The low bits are graph.h's
-- `enum change_outcome`.
return {
  CHANGED = 0,
  UNCHANGED = 1,
  UNKNOWN_ACTOR = 2,
  UNKNOWN_TARGET = 3,
  SUSPENDED = 4,
  BLOCKED = 5,
  OVER_QUOTA = 6,
  FOLLOWS_TOO_MANY = 7,
  FAILED = 8,
  FULL = 9,
  -- Added to the above.
  IS_FOLLOWING = 16,
  IS_MUTUAL = 32,
  IS_REQUESTED = 64,
  RETRY_MS = 128,
}
