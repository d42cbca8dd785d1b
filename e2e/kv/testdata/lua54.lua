-- Written for Lua 5.4, without any of bench-kv's additions.
local M <const> = {name = "lua54", batched = true}
local VALUE = string.rep("x", 32)

function M.load(ctx)
  for i = ctx.thread, ctx.items - 1, ctx.threads do
    kv.put("k" .. string.pack(">I4", i), VALUE)
  end
end

function M.run(ctx)
  local keys, rows = {}, {}
  for i = 1, ctx.batch do
    keys[i] = ("new:%08x:%i"):format(ctx.iter, i)
    rows[#rows + 1] = {key = keys[i], val = [[two
lines]]}
  end
  kv.mput(rows)
  assert(select("#", table.unpack(kv.mget(keys))) == ctx.batch and rows[1].val == "two\nlines")
  assert(kv.mdel(keys) == ctx.batch)
  assert(#kv.range("k", "k\xff") == ctx.items)
end

return M
