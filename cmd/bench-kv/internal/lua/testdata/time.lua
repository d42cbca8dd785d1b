for _, at in ipairs{0, 86399, 951827696, 1104537600, 1230508800, 1672531199, 1720000000, -2} do
  for conversion in ("aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%"):gmatch(".") do print(conversion, os.date("!%" .. conversion, at)) end
  print(os.date("!Mon 2006 %Ey %Od", at), os.date(nil, at), os.date("%H:%M %z", at), os.time(os.date("*t", at)))
  local t = os.date("!*t", at)
  print(t.year, t.month, t.day, t.hour, t.min, t.sec, t.wday, t.yday, t.isdst)
end
local t = {year = 2024, month = 14, day = 31, min = -5}
print(os.time(t), t.year, t.month, t.day, t.hour, t.min, t.yday, t.wday, os.time{year = "2000", month = 1, day = 1, hour = 0})
print((pcall(os.date, "%Q")), (pcall(os.date, "%")), (pcall(os.time, {year = 2000})), os.date(""), os.difftime(5, 2) == 3)
