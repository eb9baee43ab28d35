--[[
about = "A basin on a cabinet or a pedestal."
aliases = ["sink", "vanity", "basin", "bathroom_sink"]
words = "wash"
size = [0.8, 0.48, 1.02]
min = [0.45, 0.38, 0.8]
max = [2.2, 0.7, 1.25]
styles = ["cabinet", "pedestal"]
sizes.pedestal = [0.58, 0.46, 1]
clearance = 0.6
]]
if style == "pedestal" then
  local body, rim = main(china), H - 0.15
  loft({ { 0.26, 0.22, 0, 0.08 }, { 0.17, 0.16, 0.1, 0.07 }, { 0.16, 0.16, rim - 0.3, 0.07 }, { 0.22, 0.2, rim - 0.15, 0.08 } }, { 0, D / 2 - 0.16, 0 }, body, { bend = 0.06 })
  loft({ { W * 0.45, D * 0.5, -0.18, 0.1, 0.05 }, { W - 0.03, D - 0.03, -0.06, 0.12 }, { W, D, -0.04, 0.1 }, { W, D, 0, 0.1 },
    { W - 0.09, D - 0.16, 0, 0.12, -0.04 }, { W * 0.5, D * 0.4, -0.12, 0.09, -0.02 } }, { 0, 0, rim }, body, { bend = 0.015 })
  return tap(0.15, 0.12, { 0, D / 2 - 0.06, rim }, chrome)
end
local wood, level, y = main(oak, walnut, navy), H - 0.26, 0.05 - D / 2
legs(W / 2 - 0.06, D / 2 - 0.08, 0.2, 0.02, iron)
box({ W - 0.02, D - 0.05, level - 0.22 }, { 0, 0.025, 0.195 }, wood)
for z, height in cells(2, level - 0.225) do
  front(W - 0.02, height, { 0, y, (level + 0.165 - height) / 2 + z }, wood)
  handle(0.2, { 0, y - 0.02, (level + 0.165) / 2 + z + height / 4 }, iron)
end
box({ W, D, 0.025 }, { 0, 0, level - 0.025 }, marble)
for x in cells(max(1, floor(W / 0.65)), W) do
  local r = min(0.17, D / 2 - 0.06)
  lathe({ { 0, 0 }, { r * 0.5, 0 }, { r * 0.88, 0.05 }, { r, 0.115 }, { r * 0.94, 0.115 }, { r * 0.75, 0.045 }, { 0, 0.018 } },
    { x, -0.04, level }, china, { curved = true, scale = { 1.2, 1, 1 } })
  tap(0.26, 0.14, { x, D / 2 - 0.045, level }, iron)
end
