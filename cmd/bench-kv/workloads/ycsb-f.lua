-- YCSB F: 50% read, 50% read-modify-write

local function key(record) return string.format("user%016d", gen.hash(record)) end

return {
  name = "ycsb-f",
  load = function(ctx)
    for record = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(record), gen.value(1000, ctx.valueratio)) end
  end,
  run = function(ctx)
    local k = key(gen.scrambled(ctx.items))
    kv.get(k)
    if math.random(100) > 50 then kv.put(k, gen.value(1000, ctx.valueratio)) end
  end,
}
