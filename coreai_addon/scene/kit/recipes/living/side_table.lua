--[[
about = "A small table to stand beside a seat."
aliases = ["end_table"]
size = [0.45, 0.45, 0.55]
styles = ["tripod", "pedestal"]
]]
local r, oval = W / 2, { 1, D / W, 1 }
if style == "pedestal" then
  lathe({ { 0, 0 }, { r * 0.68, 0 }, { r * 0.6, 0.015 }, { 0.05, 0.05 }, { 0.016, H * 0.4 }, { 0.02, H * 0.8 }, { 0.07, H - 0.02 } },
    { 0, 0, 0 }, brass, { curved = true, scale = oval })
  cylinder(r, 0.022, { 0, 0, H - 0.022 }, main(marble, walnut), { round = 0.008, scale = oval })
else
  local wood = main(oak, walnut, charcoal)
  cylinder(r, 0.024, { 0, 0, H - 0.024 }, wood, { round = 0.008, scale = oval })
  for x, y in around(3, 1) do
    tube({ { x * W * 0.44, y * D * 0.44, 0 }, { x * W * 0.25, y * D * 0.25, H - 0.015 } }, 0.01, wood, { tip = 0.018 })
    tube({ { x * W * 0.355, y * D * 0.355, H * 0.42 }, { 0, 0, H * 0.42 } }, 0.007, brass)
  end
end
surface({ W * 0.68, D * 0.68 }, { 0, 0, H })
