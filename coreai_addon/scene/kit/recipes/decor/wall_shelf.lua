--[[
about = "A shelf on brackets."
aliases = ["shelf"]
words = "storage kitchen"
size = [0.9, 0.22, 0.18]
min = [0.3, 0.1, 0.08]
max = [5, 0.5, 0.4]
mount = "wall"
elevation = 1.35
]]
box({ W, D, 0.03 }, { 0, 0, H - 0.03 }, main(oak, walnut, white))
local count = fitting(W, 0.9)
for n = 0, count do
  local x = (W - 0.2) * (n / count - 0.5)
  box({ 0.025, 0.005, H - 0.03 }, { x, D / 2 - 0.0025, 0 }, iron, { round = 0 })
  tube({ { x, D / 2 - 0.005, 0.015 }, { x, 0.03 - D / 2, H - 0.03 } }, 0.005, iron)
end
surface({ W - 0.02, D - 0.02 }, { 0, 0, H })
