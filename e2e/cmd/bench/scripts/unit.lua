return {run = function(ctx)
  local key = string.format("k:%012d", math.random(ctx.items))
  if math.random(100) > 0 then kv.get(key) end
end}
