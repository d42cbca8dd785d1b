return {
  name = "mine",
  sweep = {param = "size", values = {10, 20}},
  run = function(ctx)
    local key = "k" .. gen.scrambled(ctx.items)
    if math.random(ctx.odds) == 1 then kv.put(key, gen.value(ctx.size)) else kv.get(key) end
  end,
}
