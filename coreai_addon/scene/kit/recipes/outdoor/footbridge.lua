--[[
about = "An arched wooden bridge, which is crossed along its width."
aliases = ["bridge"]
words = "river stream garden park crossing"
size = [7, 2.2, 1.9]
min = [2, 1, 1.5]
max = [30, 5, 3]
]]
local wood, rise = main(weathered), H - 1.42
local function deck(x) return 0.36 + rise * (1 - (2 * x / W) ^ 2) end
for x, plank in cells(fitting(W - 0.04, low and W / 12 or 0.2), W - 0.04) do
  box({ plank - 0.012, D - 0.1, 0.05 }, { x, 0, deck(x) }, wood, { round = 0, ry = math.deg(math.atan(8 * rise * x / W ^ 2)) })
end
local bays = 2 * fitting(W, 2.6)
for side in sides() do
  local y = side * (D / 2 - 0.06)
  for _, rail in ipairs({ { -0.1, 0.06 }, { 0.5, 0.03 }, { 0.95, 0.05 } }) do
    local points = {}
    for n = 0, 8 do
      local x = (W - 0.12) * (n / 8 - 0.5)
      points[n + 1] = { x, y, deck(x) + rail[1] }
    end
    tube(points, rail[2], wood, { sides = 6 })
  end
  for n = 0, bays do
    local x = (W - 0.12) * (n / bays - 0.5)
    local foot = (n == 0 or n == bays) and 0 or deck(x) - 0.2
    box({ 0.12, 0.12, deck(x) + 1.06 - foot }, { x, y, foot }, wood, { round = 0 })
  end
end
