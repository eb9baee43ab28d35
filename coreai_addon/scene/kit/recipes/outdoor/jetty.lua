--[[
about = "A wooden landing stage on posts."
aliases = ["pier", "dock"]
words = "lake sea harbour water"
size = [1.8, 8, 2]
min = [1, 2, 1]
max = [5, 30, 5]
]]
local wood, deck = main(weathered), H - 0.45
for y, plank in cells(fitting(D, low and D / 10 or 0.2), D) do
  box({ W - random(0.1, 0.2), plank - 0.015, 0.04 }, { 0, y, deck }, wood, { round = 0 })
end
local bays = fitting(D, 2.4)
for side in sides() do
  box({ 0.08, D, 0.16 }, { side * (W / 2 - 0.2), 0, deck - 0.16 }, wood, { round = 0 })
  for n = 0, bays do cylinder(0.08, H, { side * (W / 2 - 0.08), (D - 0.2) * (n / bays - 0.5), 0 }, wood, { sides = 8, round = 0 }) end
end
