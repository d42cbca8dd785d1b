-- uniform keys: 50% get, 30% put, 10% del, 10% range of 100
-- Values have 100 bytes, or as many as -D valuebytes=N says.

local function key(i) return string.format("k:%012d", i) end

local function load(ctx)
  for i = ctx.thread, ctx.items - 1, ctx.threads do
    kv.put(key(i), gen.value(ctx.valuebytes or 100, ctx.valueratio))
  end
end

local function run(ctx)
  local i, roll = math.random(0, ctx.items - 1), math.random(100)
  if roll <= 50 then
    kv.get(key(i))
  elseif roll <= 80 then
    kv.put(key(i), gen.value(ctx.valuebytes or 100, ctx.valueratio))
  elseif roll <= 90 then
    kv.del(key(i))
  else
    kv.range(key(i), key(i + 100), 100)
  end
end

return {name = "mixed", load = load, run = run}
