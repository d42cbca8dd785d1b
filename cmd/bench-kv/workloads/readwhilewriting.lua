-- uniform gets, while one more thread overwrites keys as fast as it can
-- Pace the writer with --background readwhilewriting:1@RATE. Keys and values
-- are those of mixed, as are -D valuebytes=N and -D valueratio=R.

local function key(i) return string.format("k:%012d", i) end

local function put(ctx, i) kv.put(key(i), gen.value(ctx.valuebytes or 100, ctx.valueratio)) end

return {
  name = "readwhilewriting",
  load = function(ctx)
    for i = ctx.thread, ctx.items - 1, ctx.threads do put(ctx, i) end
  end,
  run = function(ctx) kv.get(key(math.random(0, ctx.items - 1))) end,
  background = function(ctx) put(ctx, math.random(0, ctx.items - 1)) end,
}
