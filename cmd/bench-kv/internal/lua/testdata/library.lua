local function try(f, ...) local r = table.pack(pcall(f, ...)); if r[1] then print(table.unpack(r, 2, r.n)) else print("error") end end
local function hex(s) return (s:gsub(".", function(c) return string.format("%02x", c:byte()) end)) end

for _, format in ipairs{"%d", "%i", "%5d|", "%-5d|", "%05d", "%012d", "%025d", "%25d", "%+d", "% d", "%.3d", "%u", "%x", "%08X", "%o", "%c"} do
  for _, value in ipairs{0, 65, -42, 123456789012345, "17", 1.5, "x"} do
    try(function() return hex(string.format(format, value)) end)
  end
end
for _, format in ipairs{"%f", "%.2f", "%10.3f|", "%-10.1f|", "%010.2f", "%e", "%.0E", "%g", "%.3g", "%.14g", "%s", "%q"} do
  for _, value in ipairs{0, 1234567, 100000, -2.5, 1 / 3, 1e-7, 1e100} do
    if format ~= "%q" or value % 1 == 0 and value < 1e9 then try(string.format, format, value) end
  end
end
print(string.format("%5s|%-5s|%.2s|%4s|%s %s|100%%", "ab", "ab", "abc", "é", nil, true), string.format("%f %5.1f", math.huge, -math.huge))
print(string.format("%q", "a\"b\\\n\r\0001\0x\127\255") == '"a\\"b\\\\\\\n\\13\\0001\\0x\\127\255"')
print(string.format("<%s>", setmetatable({}, {__tostring = function() return string.format("%03d", 7) end})))
try(string.format, "%d"); try(string.format, "%y", 1); try(string.format, "%", 1); try(string.format, "%100d", 1); try(string.format, "%d", nil)

for _, text in ipairs{"1e6", "010", " 0x1F ", "0x.8p1", "-5", "1_000", "inf", "nan", "", "1 2", "0b1", "1e", ".5", "5.", "0x"} do
  local number = tonumber(text)
  print(text, number and string.format("%.3f", number))
end
print(tonumber("ff", 16), tonumber("8", 8), tonumber("z", 36), tostring(0.1 + 0.2), tostring(1e100), tostring(math.huge), tostring(-7))

print(("ab"):rep(3, ","), ("ab"):rep(0), ("x"):rep(-1), hex(("\xffaZ\xc3"):upper()), hex(("\xffaZ\xc3"):lower()))
print(("abc"):byte()); print(("abc"):byte(-1)); print(("abc"):byte(1, -1)); print(("abc"):byte(10)); print(("abc"):byte(0)); print(("abc"):byte(-9, 2))
try(string.char, 104, 105); try(string.char, 256)
print(utf8.char(233, 8364), utf8.len("aé€"), utf8.len("aé€", 2), utf8.codepoint("aé€", 1, -1)); print(utf8.len("a\xff"))

print(hex(string.pack(">I8", 2^40 + 5)), hex(string.pack("<i2 B x >i3", -2, 255, -70000)), hex(string.pack("z s1 c4 >d f", "a", "bc", "d", 1.5, 0.25)))
print(string.unpack("<i2 B x >i3", string.pack("<i2 B x >i3", -2, 255, -70000)))
print(string.unpack("z s1 c1 >d f", string.pack("z s1 c1 >d f", "a", "bc", "d", 1.5, 0.25)))
print(string.unpack(">I2", "\0\0\1\2", 3)); print(string.packsize("i4 c10 d"))
try(string.pack, "B", 256); try(string.pack, "b", 128); try(string.unpack, "I4", "abc"); try(string.unpack, "z", "abc"); try(string.unpack, "B", "a", 2)

local many = {}
for i = 1, 20000 do many[i] = i end
print(#table.concat(many, ","), table.concat({1, 0.1 + 0.2, "x"}, "-"), table.concat(many, "", 3, 5), select("#", table.unpack(many)))
try(table.concat, {1, {}, 3})
local t = {3, 1, 2, 9}
t[4] = nil
table.sort(t); print(table.concat(t, " "))
table.sort(t, function(a, b) return a > b end); print(table.concat(t, " "))
print(table.remove(t), table.remove(t, 1), #t, table.remove({}), rawlen({1, 2}), rawlen("abc"))
table.insert(t, 5); table.insert(t, 1, 6); print(table.concat(t, " "))
print(table.concat(table.move({1, 2, 3}, 1, 3, 2), " "), table.concat(table.move({1, 2, 3}, 2, 3, 1), " "))

print(math.tointeger(3), math.tointeger(3.5), math.type(1), math.type(1.5), math.type("1"), math.floor(-2.5), math.ceil(2.1), math.ult(1, -1))
print(math.log(8, 2) == 3, math.log(1000, 10) == 3, math.log(2), math.log(10, 3), math.atan(1, -1), math.fmod(-7, 3), math.max(1, 5))
print(load("return '\\x41' .. x", "chunk", "t", {x = 0.1 + 0.2})(), (load("return +")))
for first = -4, 4 do print(("abc"):sub(first), ("abc"):sub(first, -2), ("abc"):sub(2, first), #("x"):rep(300):sub(first)) end
print(string.len(0.1 + 0.2), string.sub(12345, "2", 3), string.reverse(120), select(2, math.modf(math.huge)) == 0, select(2, math.modf(-3.5)))
try(string.sub, "abc", 1.5); try(string.sub, "abc")
