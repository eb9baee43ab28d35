--[[
about = "A coconut palm."
aliases = ["palm"]
words = "beach tropical island outdoor nature"
size = [5.5, 5.5, 7]
proportional = true
]]
local green, lean, points = main(finish("leaf", "#447a2c")), random(0.3, 0.6), {}
local rings = low and 4 or 44
for n = 0, rings do
  local t = n / rings
  points[n + 1] = { lean * (sin(t * 100) - 1), 0, 5.6 * t, 0.11 + 0.11 * (1 - t) ^ 4 + (low and 0 or n % 2 * 0.014) }
end
tube(points, 0.12, finish("bark", "#8c7658"))
for x, y in around(5, 0.17) do ball(0.22, { x, y, 5.4 }, walnut) end
local count = low and 9 or 20
for n = 1, count do
  local share = n / count
  frond({ 0, 0, 5.55 }, n * 137.5, 1.1 + 1.4 * sin(share * 110), 1.5 - 1.35 * share, 0.62, green, share * 1.3)
end
