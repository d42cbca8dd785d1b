for _, seed in ipairs{0, 1, 42, -7, 1234567890123} do
  math.randomseed(seed)
  for _ = 1, 20 do
    print(math.random(), math.random(100), math.random(0, 99999), math.random(-5, 2), math.random(1, 1), math.random(2^40))
  end
end
math.randomseed(1, 2)
print(math.random(1000), (pcall(math.random, 2, 1)), (pcall(math.random, 1.5)))
