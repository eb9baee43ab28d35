--[[
about = "A fallen log, a stump or a pile of firewood."
aliases = ["firewood"]
words = "forest nature camp wood"
size = [2, 0.5, 0.5]
styles = ["fallen", "stump", "pile"]
sizes.stump = [0.8, 0.8, 0.45]
sizes.pile = [1, 0.6, 0.72]
proportional = true
]]
local rind = main(bark)
local function log(radius, length, at, turn)
  group(at, turn, function()
    cylinder(radius, length, { 0, 0, -length / 2 }, rind, { top = radius * 0.92, ribs = 7, rib_depth = 0.07, round = 0 })
    cylinder(radius * 0.8, length + 0.006, { 0, 0, -length / 2 - 0.003 }, oak, { round = 0, sides = 14 })
  end)
end
if style == "stump" then
  lathe({ { 0, 0 }, { 0.3, 0 }, { 0.24, 0.12 }, { 0.22, 0.445 }, { 0, 0.445 } }, { 0, 0, 0 }, rind, { ribs = 9, rib_depth = 0.1 })
  cylinder(0.19, 0.01, { 0, 0, 0.44 }, oak)
  for x, y in around(6, 1, random(0, 60)) do tube({ { x * 0.13, y * 0.13, 0.24 }, { x * 0.26, y * 0.26, 0.08 }, { x * 0.41, y * 0.41, 0.02 } }, 0.085, rind, { tip = 0.022, curved = true }) end
elseif style == "pile" then
  for row = 0, 3 do
    for x in cells(5 - row, 1 - row * 0.2) do log(random(0.098, 0.106), 0.54, { x, random(-0.03, 0.03), 0.1 + row * 0.172 }, { rx = 90, ry = random(0, 90) }) end
  end
else
  log(0.22, 2, { 0, 0, 0.22 }, { ry = 90 })
  log(0.06, 0.3, { 0.3, -0.13, 0.37 }, { rx = 45, ry = 20 })
end
