return {
  load = function(ctx)
    for i = 0, ctx.items - 1 do kv.put(string.format("%016d", i), gen.value(100)) end
  end,
  run = function(ctx) kv.get(string.format("%016d", math.random(0, ctx.items - 1))) end,
}
