--[[
about = "A classical column, or a square pier."
aliases = ["pillar"]
words = "temple portico architecture"
size = [0.55, 0.55, 3]
min = [0.2, 0.2, 0.8]
max = [2, 2, 16]
styles = ["fluted", "square"]
]]
local stone, unit = main(finish("plaster", "#e3dccd"), marble), min(W, H / 4)
box({ W, D, unit * 0.2 }, { 0, 0, 0 }, stone, { round = 0.008 })
box({ W, D, unit * 0.16 }, { 0, 0, H - unit * 0.16 }, stone, { round = 0.008 })
local profile = { { 0.48, unit * 0.2 }, { 0.48, unit * 0.3 }, { 0.41, unit * 0.34 }, { 0.43, unit * 0.42 }, { 0.3, unit * 0.47 }, { 0.28, H - unit * 0.55 },
  { 0.36, H - unit * 0.52 }, { 0.33, H - unit * 0.45 }, { 0.34, H - unit * 0.34 }, { 0.48, H - unit * 0.16 } }
if style == "square" then
  local rings = {}
  for n, point in ipairs(profile) do rings[n] = { W * 2 * max(point[1], 0.34), D * 2 * max(point[1], 0.34), point[2] } end
  loft(rings, { 0, 0, 0 }, stone)
else
  lathe(profile, { 0, 0, 0 }, stone, { bend = 0.02, sides = 32, scale = { W, D, 1 } })
  lathe({ { 0.38, unit * 0.43 }, { 0.375, H * 0.35 }, { 0.325, H - unit * 0.52 } }, { 0, 0, 0 }, stone, { ribs = 20, rib_depth = 0.09, scale = { W, D, 1 } })
end
surface({ W, D }, { 0, 0, H })
