--[[
about = "A column radiator."
aliases = ["heater"]
words = "heating"
size = [0.9, 0.12, 0.62]
min = [0.3, 0.08, 0.3]
mount = "wall"
elevation = 0.1
]]
local look, y = main(white, charcoal), D / 2 - 0.016
for x in cells(fitting(W, 0.055), W - 0.06) do
  local at = x - 0.03
  tube({ { at, 0, 0.016 }, { at, -y, 0.016 }, { at, -y, H - 0.016 }, { at, y, H - 0.016 }, { at, y, 0.016 }, { at, 0, 0.016 } }, 0.016, look, { bend = 0.04, sides = low and 4 or 8 })
end
for _, z in ipairs({ 0.035, H - 0.035 }) do tube({ { -W / 2, 0, z }, { W / 2 - 0.05, 0, z } }, 0.017, look) end
tube({ { W / 2 - 0.06, 0, 0.035 }, { W / 2 - 0.02, 0, 0.035 }, { W / 2 - 0.02, 0, 0.08 } }, 0.009, brass)
cylinder(0.02, 0.05, { W / 2 - 0.02, 0, 0.07 }, white, { round = 0.008 })
