local function try(f, ...) local r = table.pack(pcall(f, ...)); if r[1] then print(r.n, table.unpack(r, 2, r.n)) else print("error") end end
local function all(...)
  local found = {}
  for a, b in string.gmatch(...) do found[#found + 1] = "<" .. a .. "," .. tostring(b) .. ">" end
  return table.concat(found)
end

print(("abc"):match("x"), select("#", ("abc"):match("x")), tostring(("abc"):find("x")), tonumber(("k:12"):match("%d+")))
print(("THE (quick) fox"):gsub("%f[%a]%a+", "<%0>")); print(("a b\tc"):gsub("%g", "#")); print(("a,b"):gsub("%G*", "-"))
print(("abc d"):gsub("%w*", "x")); print(("abc"):gsub("", "-")); print(all("a,,b", "[^,]*"), all("abc", "()"), all("abc", "%w", 2), all("^a^a", "^a"))
for class in ("acdglpsuwxACDGLPSUWX"):gmatch(".") do
  local codes = {}
  for code = 0, 255 do if string.char(code):find("%" .. class) then codes[#codes + 1] = code end end
  print(class, table.concat(codes, " "))
end
for _, init in ipairs{-10, -1, 0, 1, 3, 4, 5} do
  try(string.find, "abc", "", init); try(string.find, "a.c", ".", init, true); try(string.match, "abc", ".?", init); try(all, "abc", ".?", init)
end
for _, bad in ipairs{"%", "[a", "[", "[]", "[^]", "[%", "(a", "a)", "%1", "(a%1)", "%0", "%ba", "%fa", ("()"):rep(33)} do try(string.match, "aa", bad) end
for _, with in ipairs{"%0%1", "%2", "%", "%a", "%%", 7, true, {a = 1, b = false}, {a = {}}, function(c) return c == "a" and 0.5 end, string.upper} do
  try(string.gsub, "abc", "%w", with); try(string.gsub, "abc", "^(%w)()", with); try(string.gsub, "abc", "%w", with, 0)
end
try(string.find, 12345, 34); try(string.gsub, 0.1 + 0.2, "%.", ","); try(string.find, "a)", "a)"); try(string.match, "a\0b", "[\0]()")

math.randomseed(1)
local function pick(list) return list[math.random(#list)] end
local classes = {"a", "b", ".", "%a", "%d", "%s", "%W", "[ab]", "[^a]", "[a-c1]", "[%d(]", "[]a]", "[a-]", "[^%s]", "%(", "%)", " ", "1", "%$", "%^"}
local quantifiers, specials = {"", "", "*", "+", "-", "?"}, {"()", "%b()", "%baa", "%f[%w]", "%f[^a]", "%f[%z]"}
local function piece() return math.random(6) == 1 and pick(specials) or pick(classes) .. pick(quantifiers) end
for _ = 1, 1500 do
  local pattern, subject = pick{"", "", "^"}, ""
  for _ = 1, math.random(3) do
    pattern = pattern .. (math.random(4) == 1 and "(" .. piece() .. piece() .. ")" .. pick{"", "%1"} or piece())
  end
  pattern = pattern .. pick{"", "", "$"}
  for _ = 1, math.random(0, 9) do subject = subject .. pick{"a", "a", "b", "c", "1", " ", "(", ")", "]", "-", "^"} end
  print(subject, pattern, all(subject, pattern), subject:find(pattern, math.random(-3, 3)))
  print(subject:match(pattern), subject:gsub(pattern, "<%1>"))
end
