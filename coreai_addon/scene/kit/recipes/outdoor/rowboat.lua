--[[
about = "A wooden rowing boat, with its bow to the front."
aliases = ["boat", "dinghy"]
words = "lake sea beach water"
size = [1.4, 3.8, 0.68]
proportional = true
]]
local hull = main(paint("#a83a2a"), white, paint("#2f6a8a"))
local function point(u, v, inset)
  local beam = (W / 2 - inset) * (0.02 + 0.98 * sin(v * 135) ^ 0.7)
  local sheer, angle = H * (0.72 + 0.7 * (0.6 - v) ^ 2), u * 180
  return { -beam * cos(angle), (D - 2 * inset) * (v - 0.5), sheer - (sheer - inset * 5) * abs(sin(angle)) ^ 0.55 * min(1, 0.3 + v * 6) }
end
sheet(12, 15, function(u, v) return point(u, v, 0) end, hull)
sheet(12, 15, function(u, v) return point(1 - u, v, 0.03) end, weathered)
local stern = {}
for n = 0, 12 do
  local at = point(n / 12, 1, 0)
  stern[n + 1] = { at[1], at[3] }
end
extrude(stern, 0.05, { 0, D / 2 - 0.02, 0 }, hull, { plane = "front", round = 0 })
for u = 0, 1 do
  local rim = {}
  for n = 0, 12 do rim[n + 1] = point(u, n / 12, 0.012) end
  tube(rim, 0.03, oak, { sides = 6 })
end
for _, v in ipairs({ 0.28, 0.56, 0.88 }) do
  box({ -1.8 * point(0, v, 0.03)[1], D * 0.07, 0.03 }, { 0, D * (v - 0.5), H * 0.55 }, oak, { round = 0 })
end
