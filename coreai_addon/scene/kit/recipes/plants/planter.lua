--[[
about = "A trough of flowers."
aliases = ["flower_box"]
words = "garden street terrace outdoor"
size = [1.2, 0.42, 0.75]
min = [0.4, 0.2, 0.35]
max = [6, 2, 1.4]
styles = ["wooden", "stone"]
]]
local rim, wide, deep = H - 0.3, W - 0.02, D - 0.02
if style == "stone" then
  loft({ { W - 0.08, D - 0.08, 0, 0.03 }, { W, D, rim, 0.03 }, { W - 0.08, D - 0.08, rim, 0.02 }, { W - 0.08, D - 0.08, rim - 0.04, 0.02 } }, { 0, 0, 0 }, main(finish("concrete"), terracotta))
else
  local wood = main(weathered, charcoal)
  for z, board in cells(fitting(rim, 0.11), rim - 0.02) do box({ wide, deep, board - 0.004 }, { 0, 0, z + (rim - board) / 2 - 0.01 }, wood) end
  for x, y in corners(W / 2 - 0.03, D / 2 - 0.03) do box({ 0.06, 0.06, rim }, { x, y, 0 }, wood) end
end
box({ W - 0.08, D - 0.08, 0.02 }, { 0, 0, rim - 0.035 }, soil, { round = 0 })
for x, room, n in cells(fitting(W, 0.33), W - 0.06) do
  local petals = paint(({ "#d9503c", "#f2efe6", "#8f6bc0", "#e8b53a" })[(n + seed) % 4 + 1])
  leaves({ room * 1.15, deep, 0.3 }, { x, 0, rim - 0.06 }, greenery, { count = floor(1100 * deep), length = 0.075, square = 0.4 })
  if not low then leaves({ room, deep * 0.9, 0.2 }, { x, 0, rim + 0.1 }, petals, { count = floor(330 * deep), length = 0.042, width = 1 }) end
end
