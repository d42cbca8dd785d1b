-- YCSB E, short ranges: 95% scan of 1 to 100 rows, 5% insert

local function key(record) return string.format("user%016d", gen.hash(record)) end

local inserted = 0

return {
  name = "ycsb-e",
  load = function(ctx)
    for record = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(record), gen.value(1000, ctx.valueratio)) end
  end,
  run = function(ctx)
    if math.random(100) <= 95 then
      kv.range(key(gen.scrambled(ctx.items)), "user\xff", math.random(100))
    else
      -- With ctx.pass, the keys are new also after a warm-up or under --seed-once.
      kv.put(key(ctx.items + ctx.pass * 2^36 + inserted * ctx.threads + ctx.thread), gen.value(1000, ctx.valueratio))
      inserted = inserted + 1
    end
  end,
}
