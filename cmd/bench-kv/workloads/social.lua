-- a social graph: 85% get, 14% put, 1% scan, with hot key ranges and skewed sizes
-- The model and its parameters are those that were published for the benchmark
-- mixgraph of RocksDB's db_bench. -D valueratio=R makes the values compress.

local RANGES = 30

local function key(i) return string.format("s:%014d", i) end

-- A draw beyond the maximum wraps round, which gives the means that db_bench reports.
local function value(ctx)
  local size = math.ceil(gen.pareto(25.45, 0.2615))
  if size > 1024 then size = size % 1024 end
  if size < 10 then size = 10 end
  return gen.value(size, ctx.valueratio)
end

local function scan_length()
  return (math.ceil(gen.pareto(14.236, 2.517)) - 1) % 10000 + 1
end

-- up_to[x] is the weight of the x hottest ranges together.
local up_to = {}
local total = 0
for x = 1, RANGES do
  total = total + 14.18 * math.exp(-2.917 * x) + 0.0164 * math.exp(-0.08082 * x)
  up_to[x] = total
end

local function pick_key(ctx)
  local roll = math.random() * total
  local hotness = 1
  while up_to[hotness] < roll do hotness = hotness + 1 end

  -- 7 has no factor in common with 30, so this scatters the hot ranges.
  local range = hotness * 7 % RANGES
  local first = math.floor(range * ctx.items / RANGES)
  local size = math.floor((range + 1) * ctx.items / RANGES) - first
  if size == 0 then return key(first) end

  -- The x hottest keys get 0.002312 * x^0.3467 of a range's traffic. Hashing
  -- keeps them from being neighbours.
  local rank = math.floor((math.random() / 0.002312) ^ (1 / 0.3467))
  return key(first + gen.hash(rank) % size)
end

local function load(ctx)
  for i = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(i), value(ctx)) end
end

local function run(ctx)
  local k = pick_key(ctx)
  local roll = math.random(100)
  if roll <= 85 then
    kv.get(k)
  elseif roll <= 99 then
    kv.put(k, value(ctx))
  else
    kv.range(k, "s;", scan_length()) -- ";" is the byte after ":"
  end
end

return {name = "social", load = load, run = run}
