--[[
about = "A sitting teddy bear."
aliases = ["teddy", "toy", "soft_toy"]
words = "child kids nursery plush"
size = [0.27, 0.23, 0.33]
proportional = true
mount = "surface"
]]
local fur = main(fabric("#b07d48", "Plush"), fabric("#d8c3a0", "Pale Plush"))
blob({ 0.17, 0.15, 0.2 }, { 0, 0.02, 0 }, fur)
blob({ 0.15, 0.135, 0.135 }, { 0, 0.01, 0.18 }, fur)
blob({ 0.065, 0.06, 0.05 }, { 0, -0.052, 0.205 }, linen)
ball(0.018, { 0, -0.08, 0.238 }, iron)
ring(0.052, 0.02, { 0, 0.012, 0.188 }, textiles[1])
for side in sides() do
  ball(0.013, { side * 0.028, -0.05, 0.265 }, iron)
  blob({ 0.055, 0.028, 0.055 }, { side * 0.056, 0.012, 0.275 }, fur)
  blob({ 0.055, 0.055, 0.13 }, { side * 0.125, -0.045, 0.075 }, fur, { rx = -25, ry = side * -32 })
  blob({ 0.075, 0.16, 0.075 }, { side * 0.075, -0.062, 0 }, fur, { rz = side * 25 })
end
