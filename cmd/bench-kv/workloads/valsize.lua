-- mixed, swept over the size of the values
-- -D valuebytes=LIST picks other sizes.

local function key(i) return string.format("k:%012d", i) end

local function load(ctx)
  for i = ctx.thread, ctx.items - 1, ctx.threads do
    kv.put(key(i), gen.value(ctx.valuebytes, ctx.valueratio))
  end
end

local function run(ctx)
  local i, roll = math.random(0, ctx.items - 1), math.random(100)
  if roll <= 50 then
    kv.get(key(i))
  elseif roll <= 80 then
    kv.put(key(i), gen.value(ctx.valuebytes, ctx.valueratio))
  elseif roll <= 90 then
    kv.del(key(i))
  else
    kv.range(key(i), key(i + 100), 100)
  end
end

return {name = "valsize", sweep = {param = "valuebytes", values = {64, 256, 1024, 4096}}, load = load, run = run}
