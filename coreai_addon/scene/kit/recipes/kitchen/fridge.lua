--[[
about = "A refrigerator with a freezer."
aliases = ["refrigerator"]
words = "appliance cold"
size = [0.7, 0.68, 1.85]
min = [0.45, 0.45, 0.8]
max = [1.3, 0.9, 2.2]
styles = ["steel", "retro"]
sizes.retro = [0.62, 0.68, 1.6]
clearance = 0.9
]]
local retro, y = style == "retro", 0.04 - D / 2
local case, round = retro and main(glaze("#9cc4b4"), glaze("#b5342a"), glaze("#e9dfc4")) or main(steel, white), retro and 0.05 or 0.012
local split = H * (retro and 0.7 or 0.36)
box({ W - 0.06, D - 0.16, 0.06 }, { 0, 0.04, 0 }, iron)
box({ W, D - 0.125, H - 0.04 }, { 0, 0.0625, 0.04 }, case, { round = round })
box({ W - 0.05, 0.1, H - 0.1 }, { 0, y + 0.09, 0.07 }, rubber)
for _, door in ipairs({ { 0.04, split - 0.004, -1 }, { split + 0.004, H, 1 } }) do
  local from, to, up = table.unpack(door)
  box({ W, 0.08, to - from }, { 0, y + 0.04, from }, case, { round = round })
  local x, z, long = 0.07 - W / 2, split + up * 0.07, retro and 0.2 or H * 0.2
  local far = retro and { x + long, z } or { x, z + up * long }
  tube({ { x, y + 0.005, z }, { x, y - 0.03, z }, { far[1], y - 0.03, far[2] }, { far[1], y + 0.005, far[2] } }, 0.01, chrome, { bend = 0.02 })
end
if not retro then box({ 0.14, 0.004, 0.2 }, { W * 0.15, y - 0.001, H * 0.62 }, screen) end
surface({ W - 0.12, D - 0.25 }, { 0, 0.06, H })
