#!/usr/bin/env lua
-- Each testdata script must print the same here as under the real Lua 5.4.
local function hex(s) return (s:gsub(".", function(c) return string.format("%02x", c:byte()) end)) end

print(hex("\xff\x00\x7F"), hex("\u{e9}\u{20AC}\u{1F600}"), hex("\0011\255\x31"), hex('\'\\x41"'), hex("\1\z 2"))
print("a\z
       b", [[\xff // & ~]], [==[]]]==]) -- // | ~ "
--[[ a // b
]] print(1 ~= 2, 0010, 0x10, 1e2 == 100, .5, 3 % -2, -3 % 2, 5.5 % 2)

do local a, b = 1, 2; a, b = b, a; print(a, b); a, b = b, a + b; print(a, b) end
do local t, a = {}, 1; t.x, a = a, 5; print(t.x, a) end
do local t, i = {}, 1; t[i], i = 20, i + 1; i, t[i] = i + 1, 30; print(t[1], t[2], t[3]) end
do local t = {2, 1}; t[1], t[t[1]] = 7, 8; print(t[1], t[2]) end
do local a, b, c = 1, 2, 3; a, b, c = (function() return 4, 5 end)(); print(a, b, c); a, b = 6; print(a, b) end

local function two() return "x", "y" end
print("a" .. two(), two() .. "b", 1 .. 2, "n" .. 0.1 + 0.2, "k" .. 1 / 3, ("a" .. "b") .. "c" .. "d")
print((function(...) return "v" .. ... end)("1", "2"))
local object = setmetatable({}, {__concat = function(a, b) return type(a) .. "+" .. type(b) end})
print("a" .. object, object .. 1, "a" .. "b" .. object .. "c" .. "d", (pcall(function() return "a" .. nil end)))
print("010" + 0, "0x10" * 1, -"2", "7" % "4", (pcall(function() return "x" + 1 end)))

local count = 0
local function increment() count = count + 1 end
print(pcall(error, "plain", 0))
increment()
print(count, xpcall(function(a, b) return a + b end, print, 1, 2))
print(xpcall(error, function(e) return e.code end, {code = 7}))

local limit <const> = 3
for i = 1, 10 do
  if i == 2 then goto continue end
  if i > limit then break; print("unreachable") end
  print(i)
  ::continue::
end
local function depth(n) if n == 0 then return 0 end return 1 + depth(n - 1) end
print(depth(900), coroutine.wrap(function(a) coroutine.yield(a .. "!") end)("co"))
