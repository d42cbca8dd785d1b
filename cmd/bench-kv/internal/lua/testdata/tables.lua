local function try(f, ...) local r = table.pack(pcall(f, ...)); if r[1] then print(table.unpack(r, 2, r.n)) else print("error") end end
local function show(t)
  local entries = {}
  for key, value in pairs(t) do entries[#entries + 1] = tostring(key) .. "=" .. tostring(value) end
  table.sort(entries)
  return table.concat(entries, " ")
end

local backing = {10, 20, 30}
local proxy = setmetatable({}, {
  __index = backing, __newindex = backing, __len = function() return #backing end,
  __pairs = function() return next, backing, nil end,
})
for i, value in ipairs(proxy) do print(i, value) end
table.insert(proxy, 5); table.insert(proxy, 1, 40); table.sort(proxy)
print(show(proxy), table.remove(proxy, 2), table.concat(proxy, 0), next(proxy), table.unpack(proxy))
for i, value in ipairs(setmetatable({1}, {__index = function(_, i) if i < 4 then return i * i end end})) do print(i, value) end
try(table.insert, {1}, 3, 1); try(table.insert, {1}, 0, 1); try(table.insert, {}); try(table.insert, {}, 1, 2, 3); try(table.remove, {1}, 3)
try(table.remove, {[0] = "zero"}); try(table.remove, {1}, 2); try(ipairs); try(table.unpack, {}, 1, 1e8)
try(setmetatable, 1, {}); try(setmetatable, {}); try(setmetatable, setmetatable({}, {__metatable = 1}), {}); try(rawset, {}, nil, 1)
print(rawset({}, 1, 2)[1], select("#", next({})), pairs({}) == next)

-- Sparse tables behave as any other.
local far = 5000000
local t = {1, 2, [far] = "far", [3] = 3, [70] = 70, x = 1, [far + 0.5] = 0}
print(#t, t[far], t[far + 1], rawget(t, far), getmetatable(t), show(t), table.unpack(t, far - 1, far))
local class = {__index = function(_, key) return "no " .. key end, __add = function() return "sum" end}
print(getmetatable(setmetatable(t, class)) == class, t[far], t[far + 1], t.y, t + 1, setmetatable({}, {__index = t})[far])
print(getmetatable(setmetatable(t, nil)), t[far], t[far + 1])
local log = setmetatable({}, {__newindex = function(self, key, value) print("new", key) rawset(self, key, value) end, __metatable = "mine"})
log[far] = 1; log[far] = 2; log.x = 3; log[far], log[far * 2] = nil, 4; log[far] = 5
print(show(log), getmetatable(log))
try(function() local none; none[far] = 1 end); try(function() t[0 / 0] = 1 end); try(function() return {[t.none] = 1} end)
local backwards = {}
for i = 200, 1, -1 do backwards[i] = i end
print(#backwards, #table.concat(backwards), table.remove(backwards), #table.move(backwards, 1, 199, 200))

math.randomseed(1)
for _, span in ipairs{10, 100, 300, 100000} do
  local set, sum = {}, 0
  for step = 1, 3000 do
    local key, roll = math.random(span), math.random(100)
    if roll <= 55 then set[key] = step
    elseif roll <= 90 then set[key] = nil
    elseif roll <= 99 then sum = sum + (set[key] or 0); set["k" .. key] = set[key]
    else
      for k, v in pairs(set) do if v % 3 == 0 then set[k] = nil else set[k] = v + 1 end end
    end
    assert((#set == 0 or set[#set]) and not set[#set + 1])
  end
  print(sum, show(set))
  for key in pairs(set) do set[key] = nil end
  print(next(set), #set)
end
local queue, list = {}, {}
for i = 1, 10000 do
  queue[i] = i; queue[i - 20] = nil
  if math.random(3) > 1 then table.insert(list, math.random(#list + 1), i) elseif #list > 0 then table.remove(list, math.random(#list)) end
end
print(show(queue), table.concat(list, " "))
