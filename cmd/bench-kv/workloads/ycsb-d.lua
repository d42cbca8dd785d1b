-- YCSB D, read latest: 95% read of recent records, 5% insert

local function key(record) return string.format("user%016d", gen.hash(record)) end

-- Threads share nothing, so each has its own history: the loaded records, then
-- its own inserts. It never reads a record that is not there yet.
local inserted = 0
local function record_at(ctx, position)
  if position < ctx.items then return position end
  -- With ctx.pass, the keys are new also after a warm-up or under --seed-once.
  return ctx.items + ctx.pass * 2^36 + (position - ctx.items) * ctx.threads + ctx.thread
end

return {
  name = "ycsb-d",
  load = function(ctx)
    for record = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(record), gen.value(1000, ctx.valueratio)) end
  end,
  run = function(ctx)
    if math.random(100) <= 95 then
      kv.get(key(record_at(ctx, gen.latest(ctx.items + inserted))))
    else
      kv.put(key(record_at(ctx, ctx.items + inserted)), gen.value(1000, ctx.valueratio))
      inserted = inserted + 1
    end
  end,
}
