--[[
about = "A table with benches joined to it."
words = "park garden camp"
size = [1.8, 1.5, 0.76]
min = [1, 1.2, 0.6]
max = [4, 1.9, 0.9]
clearance = 0.5
]]
local wood, seat = main(weathered, oak), H * 0.58
for y, board in cells(5, D * 0.5) do box({ W, board - 0.008, 0.04 }, { 0, y, H - 0.04 }, wood, { round = 0.005 }) end
for x, y, _, side in corners(W / 2 - 0.28, D * 0.16) do
  extrude({ { y - 0.05, H - 0.04 }, { y + 0.05, H - 0.04 }, { side * D * 0.38 + 0.05, 0 }, { side * D * 0.38 - 0.05, 0 } }, 0.04, { x, 0, 0 }, wood, { plane = "side" })
end
for side in sides() do
  for y in cells(2, 0.27) do box({ W, 0.128, 0.04 }, { 0, side * (D / 2 - 0.132) + y, seat }, wood, { round = 0.005 }) end
  box({ 0.04, D - 0.04, 0.09 }, { side * (W / 2 - 0.24), 0, seat - 0.09 }, wood)
  box({ 0.04, D * 0.48, 0.08 }, { side * (W / 2 - 0.24), 0, H - 0.12 }, wood)
end
surface({ W, D * 0.48 }, { 0, 0, H })
