--[[
about = "A bench without a back, for a table or a hall."
words = "seat seating"
size = [1.4, 0.38, 0.46]
styles = ["wooden", "padded"]
]]
if style == "padded" then
  cushion({ W, D, 0.1 }, { 0, 0, H - 0.1 }, main(tan, wool, textiles[3]), { puff = 0.01, round = 0.025 })
  box({ W - 0.03, D - 0.03, 0.025 }, { 0, 0, H - 0.11 }, iron)
  for side in sides() do frame({ D - 0.03, 0.025, H - 0.11 }, 0.025, { side * (W / 2 - 0.05), 0, 0 }, iron, { rz = 90 }) end
else
  local wood = main(oak, walnut)
  box({ W, D, 0.04 }, { 0, 0, H - 0.04 }, wood, { round = 0.012 })
  legs(W / 2 - 0.16, D / 2 - 0.08, H - 0.03, 0.027, wood, 0.05)
  for side in sides() do tube({ { side * (W / 2 - 0.135), 0.055 - D / 2, H * 0.45 }, { side * (W / 2 - 0.135), D / 2 - 0.055, H * 0.45 } }, 0.012, wood) end
  tube({ { 0.135 - W / 2, 0, H * 0.45 }, { W / 2 - 0.135, 0, H * 0.45 } }, 0.012, wood)
end
surface({ W - 0.1, D - 0.1 }, { 0, 0, H })
