-- YCSB C, read only

local function key(record) return string.format("user%016d", gen.hash(record)) end

return {
  name = "ycsb-c",
  load = function(ctx)
    for record = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(record), gen.value(1000, ctx.valueratio)) end
  end,
  run = function(ctx)
    kv.get(key(gen.scrambled(ctx.items)))
  end,
}
