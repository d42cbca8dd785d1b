-- shopping carts, a key per line item, with traffic skewed to hot users
-- 35% add, 25% view, 15% get, 10% update, 10% remove, 5% checkout.
-- There are --users users and --items products.

local LINE_BYTES = 64
local FAVOURITES = 20 -- the products that one user chooses from
local LOADED = 5      -- of those, the ones in the cart at the start

local function line(ctx, user, favourite)
  return string.format("cart:%010d:%010d", user, (user * 7919 + favourite) % ctx.items)
end

-- ";" is the byte after ":", so these bounds enclose exactly one cart.
local function bounds(user)
  return string.format("cart:%010d:", user), string.format("cart:%010d;", user)
end

local function load(ctx)
  for user = ctx.thread, ctx.users - 1, ctx.threads do
    for favourite = 1, LOADED do
      kv.put(line(ctx, user, favourite), gen.value(LINE_BYTES))
    end
  end
end

-- Each thread serves its own users. What an update or a checkout does depends
-- on the cart, so shared ones would give every engine different operations.
local function pick_user(ctx)
  local own = math.max(math.ceil((ctx.users - ctx.thread) / ctx.threads), 1)
  return gen.scrambled(own) * ctx.threads + ctx.thread
end

local function run(ctx)
  local user, roll = pick_user(ctx), math.random(100)
  if roll <= 35 then -- add
    kv.put(line(ctx, user, math.random(FAVOURITES)), gen.value(LINE_BYTES))
  elseif roll <= 60 then -- view
    kv.range(bounds(user))
  elseif roll <= 75 then -- get
    kv.get(line(ctx, user, math.random(FAVOURITES)))
  elseif roll <= 85 then -- update
    local key = line(ctx, user, math.random(FAVOURITES))
    if kv.get(key) then kv.put(key, gen.value(LINE_BYTES)) end
  elseif roll <= 95 then -- remove
    kv.del(line(ctx, user, math.random(FAVOURITES)))
  else -- checkout
    for _, row in ipairs(kv.range(bounds(user))) do kv.del(row.key) end
  end
end

return {name = "cart", load = load, run = run}
