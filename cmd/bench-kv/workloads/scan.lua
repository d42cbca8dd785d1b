-- long streaming reads through kv.scan
-- A scan covers 1000 rows, or as many as -D rows=N says.

local function key(i) return string.format("row:%012d", i) end

local bytes = 0
local function consume(_, value) bytes = bytes + #value end

return {
  name = "scan",
  load = function(ctx)
    for i = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(i), gen.value(100)) end
  end,
  run = function(ctx)
    local rows = math.min(ctx.rows or 1000, ctx.items)
    local first = math.random(0, ctx.items - rows)
    kv.scan(key(first), key(first + rows), consume)
  end,
}
