--[[
about = "A ridge tent with its door open."
words = "camp camping outdoor"
size = [2.4, 2.8, 1.65]
proportional = true
]]
local cloth = main(fabric("#cf7a2c"), fabric("#d9cfb4"), fabric("#55683f"))
for side in sides() do
  sheet(8, 8, function(u, v)
    local down = side > 0 and u or 1 - u
    local sag = sin(down * 180) * (0.03 + 0.05 * sin(v * 180))
    return { side * (W / 2 - 0.004) * (down - sag) + side * 0.004, (D - 0.1) * (v - 0.5), (H - 0.1) * (1 - down - sag * 0.6) }
  end, cloth)
  local y = 0.06 - D / 2
  mesh({ { side * 0.01, y, H - 0.13 }, { side * W * 0.24, y + 0.05, H * 0.3 }, { side * W * 0.32, y, 0 }, { side * W * 0.48, y, 0 } }, { { 1, 2, 3, 4 } }, cloth)
  cylinder(0.018, H, { 0, side * (D / 2 - 0.02), 0 }, oak, { sides = 6 })
end
mesh({ { 0, D / 2 - 0.06, H - 0.12 }, { -W * 0.48, D / 2 - 0.06, 0 }, { W * 0.48, D / 2 - 0.06, 0 } }, { { 1, 2, 3 } }, cloth)
tube({ { 0, 0.03 - D / 2, H - 0.1 }, { 0, D / 2 - 0.03, H - 0.1 } }, 0.015, cloth, { sides = 6 })
box({ W * 0.9, D - 0.2, 0.03 }, { 0, 0, 0 }, charcoal, { round = 0 })
cushion({ W * 0.26, D * 0.7, 0.14 }, { W * 0.17, 0, 0.03 }, textiles[4], { round = 0.06 })
