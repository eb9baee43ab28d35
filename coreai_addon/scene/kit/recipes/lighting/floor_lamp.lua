--[[
about = "A standing lamp that gives light."
aliases = ["standing_lamp"]
words = "light living"
size = [0.46, 0.46, 1.6]
min = [0.25, 0.25, 1]
max = [2.4, 1, 2.6]
styles = ["classic", "tripod", "arc"]
sizes.tripod = [0.56, 0.56, 1.5]
sizes.arc = [1.3, 0.38, 1.95]
lamp = true
]]
if style == "arc" then
  local metal, r, foot = main(brass, chrome, iron), min(D, W) / 2, 0.15 - W / 2
  cylinder(min(0.15, r), 0.05, { foot, 0, 0 }, marble, { round = 0.008 })
  tube({ { foot, 0, 0.04 }, { foot, 0, H * 0.55 }, { foot + (W - r) * 0.15, 0, H * 0.88 }, { foot + (W - r) * 0.5, 0, H - 0.012 }, { W / 2 - r, 0, H - 0.16 } }, 0.011, metal, { curved = true })
  lathe(arc(0, 0, r, 0, 90), { W / 2 - r, 0, H - 0.16 - r }, metal, { wall = 0.002 })
  ball(0.09, { W / 2 - r, 0, H - 0.16 - r * 0.8 }, shade())
  return light({ W / 2 - r, 0, H - 0.16 - r * 0.8 }, 25)
end
group({ 0, 0, 0 }, { scale = { 1, D / W, 1 } }, function()
  local r, neck = W / 2, H - 0.3
  if style == "tripod" then
    local wood = main(oak, walnut, iron)
    for x, y in around(3, 1) do tube({ { x * r * 0.97, y * r * 0.97, 0 }, { x * 0.02, y * 0.02, neck } }, 0.01, wood, { tip = 0.016 }) end
    cylinder(0.04, 0.05, { 0, 0, neck - 0.03 }, brass)
  else
    lathe({ { 0, 0 }, { r * 0.65, 0 }, { r * 0.65, 0.015 }, { 0.011, 0.035 }, { 0.011, neck }, { 0, neck } }, { 0, 0, 0 }, main(brass, iron), { bend = 0.008 })
  end
  lampshade(r, style == "tripod" and r or r * 0.68, 0.3, { 0, 0, neck }, 30)
end)
