--[[
about = "An espresso machine with cups on top."
aliases = ["espresso_machine"]
words = "cafe kitchen appliance barista"
size = [0.6, 0.48, 0.5]
min = [0.28, 0.35, 0.4]
max = [1.2, 0.65, 0.65]
mount = "surface"
]]
local case, top, y = main(glaze("#b5342a"), steel, glaze("#22343f")), H - 0.06, 0.14 - D / 2
for x, at in corners(W / 2 - 0.05, D / 2 - 0.06) do cylinder(0.018, 0.03, { x, at, 0 }, iron) end
box({ W, D, 0.06 }, { 0, 0, 0.03 }, chrome, { round = 0.012 })
box({ W - 0.05, 0.17, 0.004 }, { 0, y - 0.035, 0.089 }, iron, { round = 0 })
box({ W - 0.02, D - 0.22, top - 0.12 }, { 0, 0.1, 0.08 }, steel, { round = 0.012 })
box({ W, D - 0.08, 0.13 }, { 0, 0.04, top - 0.13 }, case, { round = 0.025 })
for x in cells(fitting(W, 0.3), W - 0.08) do
  cylinder(0.036, 0.07, { x, y, top - 0.19 }, chrome, { round = 0.008 })
  tube({ { x, y - 0.03, top - 0.17 }, { x, y - 0.138, top - 0.18 } }, 0.009, walnut, { tip = 0.014 })
  disc(0.026, 0.008, { x, 0.08 - D / 2, top - 0.065 }, chrome)
  disc(0.021, 0.01, { x, 0.08 - D / 2, top - 0.065 }, white)
  cylinder(0.02, 0.05, { x, y, 0.093 }, china, { top = 0.032 })
end
tube({ { W / 2 - 0.03, y, top - 0.12 }, { W / 2 - 0.03, y - 0.02, top - 0.17 }, { W / 2 - 0.015, y - 0.08, 0.13 } }, 0.005, chrome, { bend = 0.02 })
for x in cells(fitting(W, 0.13), W - 0.1) do cylinder(0.04, 0.06, { x, 0.04, top }, china, { top = 0.026, round = 0.008 }) end
