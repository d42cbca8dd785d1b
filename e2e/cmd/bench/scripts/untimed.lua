-- unit.lua a thousand times, with driver.lua's idle verb: the interpreter's part alone.
local store = {get = rawlen}
local function pass(ctx)
  local key = string.format("k:%012d", math.random(ctx.items))
  if math.random(100) > 0 then store.get(key) end
end
return {run = function(ctx) for _ = 1, 1000 do pass(ctx) end end}
