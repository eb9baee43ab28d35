--[[
about = "A shrub, plain or in flower."
aliases = ["shrub"]
words = "garden park outdoor nature"
size = [1.22, 1.22, 1]
styles = ["leafy", "flowering"]
proportional = true
]]
local green, petals = main(greenery), paint(({ "#e58aa6", "#f2efe6", "#8f8bd0" })[seed % 3 + 1])
for x, y, _, n in around(6, 0.3, random(0, 60)) do
  local size, at = random(0.65, 0.8), n == 6 and { 0, 0, 0.35 } or { x, y, 0 }
  blob({ size * 0.7, size * 0.7, size * 0.7 }, { at[1], at[2], at[3] + 0.03 }, finish("foliage", "#223a1a"), { rough = 0.1 })
  leaves({ size, size, size * 0.9 }, at, green, { count = 380, length = 0.09 })
  if style == "flowering" and not low then
    leaves({ size * 1.04, size * 1.04, size * 0.8 }, { at[1], at[2], at[3] + size * 0.14 }, petals, { count = 130, length = 0.06, width = 1, square = 0.1 })
  end
end
