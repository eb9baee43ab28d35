--[[
about = "A rail of clothes on hangers."
aliases = ["clothes_rail"]
words = "boutique store garments wardrobe"
size = [1.2, 0.48, 1.6]
min = [0.6, 0.4, 1.2]
max = [3.5, 0.6, 2.1]
clearance = 0.8
]]
local metal, x, top = main(iron, brass, chrome), W / 2 - 0.014, H - 0.02
tube({ { -x, 0, 0.014 }, { -x, 0, top }, { x, 0, top }, { x, 0, 0.014 } }, 0.014, metal, { bend = 0.08 })
for side in sides() do tube({ { side * x, -D / 2, 0.014 }, { side * x, D / 2, 0.014 } }, 0.014, metal) end
tube({ { -x, 0, 0.18 }, { x, 0, 0.18 } }, 0.01, metal)
for at in cells(fitting(W, 0.12), W - 0.22) do
  local long, half, cloth = random(0.6, min(1.05, H - 0.4)), D / 2 - 0.02, pick({ pick(textiles), pick(textiles), cotton, linen })
  local outline = {}
  for n, p in ipairs({ { 0.05, 0 }, { half * 0.8, -0.05 }, { half, -0.42 }, { half * 0.8, -0.43 }, { half * 0.62, -0.22 }, { half * (0.3 + long * 0.45), -long } }) do
    outline[n], outline[13 - n] = p, { -p[1], p[2] }
  end
  group({ at, 0, top - 0.09 }, { rz = random(-6, 6) - 10 }, function()
    extrude(outline, 0.04, { 0, 0, 0 }, cloth, { plane = "side", bend = 0.03, round = 0.004 })
    tube({ { 0, 0, 0 }, { 0, 0, 0.06 }, { 0, 0.02, 0.09 }, { 0, 0, 0.108 }, { 0, -0.02, 0.09 } }, 0.002, chrome)
  end)
end
