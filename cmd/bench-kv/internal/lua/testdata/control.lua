local function bare(message) return (tostring(message):gsub("^[^:]*:(%d+):", "%1:")) end
local function drain(body, ...)
  local co = coroutine.create(body)
  print(coroutine.resume(co, ...))
  while coroutine.status(co) ~= "dead" do print(coroutine.resume(co, "in", nil)) end
  print(coroutine.resume(co))
end

drain(function(...) return pcall(function(...) print(coroutine.yield(...)) return "out" end, ...) end, 1, nil)
drain(function() print(pcall(function() coroutine.yield(1) error("late", 0) end)) end)
drain(function() print(xpcall(function() pcall(coroutine.yield, 1) error({}) end, type)) end)
drain(function() return setmetatable({}, {__index = function(_, key) return coroutine.yield(key) end}).field end)
drain(function() for value in function(_, last) if not last then return coroutine.yield("ask") end end do print(value) end end)
drain(function() local a, b, c = coroutine.yield() print(a, b, c) error("ends", 0) end)
drain(function() return coroutine.yield(coroutine.wrap(function() coroutine.yield("inner") end)()) end)
drain(coroutine.yield, "direct"); drain(error)
print(pcall(coroutine.yield)); print(coroutine.isyieldable(), coroutine.wrap(coroutine.isyieldable)())

local main, isMain = coroutine.running()
local outer
outer = coroutine.create(function()
  print(coroutine.running() == outer, coroutine.status(outer), coroutine.status(main), coroutine.resume(outer))
  print(coroutine.wrap(function() return coroutine.status(outer), (pcall(coroutine.close, outer)) end)())
  pcall(coroutine.yield)
  print("never")
end)
print(type(outer), isMain, coroutine.status(outer), coroutine.resume(outer))
print(coroutine.close(outer), coroutine.status(outer), coroutine.resume(main))
print(type(debug.traceback(outer, "text")), select(2, xpcall(error, debug.traceback, "text")):match("^text\nstack traceback:") ~= nil)
local failing = coroutine.wrap(function() error({code = 3}) end)
print(select(2, pcall(failing)).code, (pcall(failing)))

-- Closures keep their locals through errors.
local count, kept = 0, nil
local function increment() count = count + 1 end
pcall(function() local own = "own"; kept = function() return own end; pcall(type, 1); local _ = nil + 1 end)
increment()
print(count, kept())

local function blame(level) error("blamed", level) end
for level = 0, 2 do print(bare(select(2, pcall(function()
  blame(level)
end)))) end
print(pcall(error)); print(pcall(error, "text")); print(pcall(error, 1)); print(pcall(assert, false, "100%")); print(pcall(assert, nil))
print(select(2, pcall(assert, false, {1}))[1], assert(1, 2, 3))
local function endless() return 1 + endless() end
print(select(2, pcall(endless)):match("stack overflow"), xpcall(endless, function() return "handled" end))
print(select("#", xpcall(error, function() end)), (xpcall(error, error)))
