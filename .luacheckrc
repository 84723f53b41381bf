-- Redis runs Lua 5.1 and adds these globals. The build resolves `require`.
std = "lua51"
read_globals = { "redis", "KEYS", "ARGV", "cjson", "cmsgpack", "struct", "bit" }
max_line_length = 100
