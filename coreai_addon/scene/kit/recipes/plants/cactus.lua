--[[
about = "A tall desert cactus with arms."
aliases = ["saguaro"]
words = "desert western outdoor nature"
size = [1.7, 0.5, 4]
proportional = true
]]
local green, r = main(finish("plaster", "#5b7443")), D / 2
local function stem(radius, from, to, x)
  lathe({ { radius * 0.85, from }, { radius, (from + to) / 2 }, { radius * 0.95, to - radius }, { radius * 0.6, to - radius * 0.25 }, { 0, to } },
    { x, 0, 0 }, green, { ribs = 12, rib_depth = 0.22 })
end
stem(r, 0, H, 0)
for side in sides() do
  local z, x = H * random(0.28, 0.48), side * (W / 2 - r * 0.7)
  tube({ { 0, 0, z }, { x, 0, z + r * 0.4 }, { x, 0, z + r * 2.6 } }, r * 0.58, green, { bend = r * 1.6 })
  stem(r * 0.7, z + r * 1.8, z + H * random(0.26, 0.42), x)
end
