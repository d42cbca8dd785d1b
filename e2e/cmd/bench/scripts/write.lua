return {run = function(ctx)
  kv.put(string.format("%016d", math.random(0, ctx.items - 1)), gen.value(100))
end}
