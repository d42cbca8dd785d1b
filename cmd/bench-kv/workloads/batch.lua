-- 50% mget and 50% mput of uniform keys, swept over the batch size
-- --batch LIST picks other sizes.

local function key(i) return string.format("b:%012d", i) end

-- Reused from unit to unit, since making tables is the slowest thing in Lua.
local keys, rows = {}, {}

local function read(ctx)
  for i = 1, ctx.batch do keys[i] = key(math.random(0, ctx.items - 1)) end
  kv.mget(keys)
end

local function write(ctx)
  for i = 1, ctx.batch do
    local row = rows[i] or {}
    row.key = key(math.random(0, ctx.items - 1))
    row.val = gen.value(100)
    rows[i] = row
  end
  kv.mput(rows)
end

return {
  name = "batch",
  sweep = {param = "batch", values = {1, 8, 64}},
  load = function(ctx)
    for i = ctx.thread, ctx.items - 1, ctx.threads do kv.put(key(i), gen.value(100)) end
  end,
  run = function(ctx)
    if math.random(2) == 1 then read(ctx) else write(ctx) end
  end,
}
