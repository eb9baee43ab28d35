--[[
about = "A base unit with a basin and a tap. The worktop is 0.3 m below its height."
words = "sink washing faucet"
size = [1.2, 0.62, 1.2]
min = [0.6, 0.55, 1]
max = [4, 0.9, 1.45]
styles = ["shaker", "modern"]
clearance = 0.9
]]
local level, wide, deep = H - 0.3, min(0.56, W - 0.14), 0.38
local top, middle = base_units(W, D, level, { 0, 0, 0 }, false), 0.09 + deep / 2 - D / 2
local behind, beside = D - deep - 0.09, (W - wide) / 2
box({ wide, 0.09, 0.035 }, { 0, 0.045 - D / 2, level - 0.035 }, top, { round = 0 })
box({ wide, behind, 0.035 }, { 0, (D - behind) / 2, level - 0.035 }, top, { round = 0 })
for side in sides() do
  box({ beside, D, 0.035 }, { side * (W - beside) / 2, 0, level - 0.035 }, top, { round = 0 })
  if beside > 0.15 then surface({ beside - 0.04, D - 0.04 }, { side * (W - beside + 0.04) / 2, 0, level }) end
end
loft({ { wide, deep, -0.19, 0.02 }, { wide + 0.03, deep + 0.03, 0, 0.02 }, { wide + 0.03, deep + 0.03, 0.006, 0.02 },
  { wide - 0.03, deep - 0.03, 0.006, 0.04 }, { wide - 0.06, deep - 0.06, -0.17, 0.05 } }, { 0, middle, level }, style == "shaker" and china or steel)
cylinder(0.035, 0.003, { 0, middle, level - 0.17 }, chrome)
tap(0.3, 0.18, { 0, middle + deep / 2 + 0.06, level }, style == "shaker" and brass or chrome)
