-- usage: lua5.4 driver.lua WORKLOAD UNITS
-- The verb is a C function that does next to nothing. Unlike bench-kv, this
-- times no unit and no verb.
kv = {get = rawlen}
local run, units, ctx = dofile(arg[1]).run, tonumber(arg[2]), {items = 100000}
local start = os.clock()
for _ = 1, units do run(ctx) end
print(string.format("%.1f ops/sec", units / (os.clock() - start)))
