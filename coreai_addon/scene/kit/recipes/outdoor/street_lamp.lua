--[[
about = "A lamp post that gives light."
aliases = ["lamp_post", "street_light"]
words = "park road lantern night"
size = [0.44, 0.44, 3.6]
min = [0.3, 0.3, 2]
max = [0.7, 3, 12]
styles = ["classic", "modern"]
sizes.modern = [0.3, 1.5, 5.5]
lamp = true
]]
local metal = main(style == "modern" and charcoal or iron, forest)
if style == "modern" then
  local y, head = D / 2 - 0.12, min(0.65, D * 0.6)
  cylinder(0.12, 0.03, { 0, y, 0 }, metal)
  cylinder(0.085, 1, { 0, y, 0 }, metal, { round = 0.02 })
  tube({ { 0, y, 0.9, 0.06 }, { 0, y, H - 0.12, 0.04 }, { 0, head * 0.8 - D / 2, H - 0.04, 0.03 } }, 0.05, metal, { bend = 0.5 })
  box({ W, head, 0.08 }, { 0, (head - D) / 2, H - 0.08 }, metal, { round = 0.03 })
  box({ W * 0.75, head * 0.7, 0.02 }, { 0, (head - D) / 2, H - 0.09 }, shade("#fff0d8"))
  return light({ 0, (head - D) / 2, H - 0.2 }, 900, { cone = 150, radius = 0.08 })
end
local neck = H - 0.75
lathe({ { 0, 0 }, { 0.15, 0 }, { 0.15, 0.12 }, { 0.1, 0.18 }, { 0.085, 0.75 }, { 0.11, 0.8 }, { 0.05, 0.92 }, { 0.035, neck - 0.25 }, { 0.06, neck - 0.2 },
  { 0.03, neck - 0.14 }, { 0.09, neck } }, { 0, 0, 0 }, metal, { bend = 0.02 })
tube({ { -W * 0.45, 0, neck - 0.3 }, { W * 0.45, 0, neck - 0.3 } }, 0.012, metal)
group({ 0, 0, neck }, {}, function()
  loft({ { W * 0.5, D * 0.5, 0 }, { W * 0.54, D * 0.54, 0.03 } }, { 0, 0, 0 }, metal)
  loft({ { W * 0.47, D * 0.47, 0.03 }, { W * 0.82, D * 0.82, 0.45 } }, { 0, 0, 0 }, shade())
  for x, y in corners(W, D) do tube({ { x * 0.24, y * 0.24, 0.02 }, { x * 0.42, y * 0.42, 0.46 } }, 0.011, metal) end
  loft({ { W, D, 0.45 }, { W, D, 0.47 }, { W * 0.3, D * 0.3, 0.61 }, { W * 0.15, D * 0.15, 0.66 } }, { 0, 0, 0 }, metal)
  lathe({ { 0.015, 0.65 }, { 0.03, 0.69 }, { 0, 0.75 } }, { 0, 0, 0 }, metal)
  light({ 0, 0, 0.3 }, 350, { radius = 0.05 })
end)
