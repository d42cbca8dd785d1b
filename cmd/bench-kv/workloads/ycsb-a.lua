-- YCSB A, update heavy: 50% read, 50% update

local function key(record) return string.format("user%016d", gen.hash(record)) end

return {
  name = "ycsb-a",
  load = function(ctx)
    for record = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(record), gen.value(1000, ctx.valueratio)) end
  end,
  run = function(ctx)
    local k = key(gen.scrambled(ctx.items))
    if math.random(100) <= 50 then kv.get(k) else kv.put(k, gen.value(1000, ctx.valueratio)) end
  end,
}
