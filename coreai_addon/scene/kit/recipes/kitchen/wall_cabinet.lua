--[[
about = "Cupboards that hang over a worktop."
words = "upper storage"
size = [1.2, 0.36, 0.72]
min = [0.3, 0.2, 0.3]
max = [8, 0.65, 1.3]
styles = ["shaker", "modern"]
mount = "wall"
elevation = 1.45
]]
local look, shaker = kitchen_look(), style == "shaker"
box({ W, D - 0.045, H }, { 0, 0.0225, 0 }, look)
for x, width, n in cells(fitting(W, 0.5), W) do
  local edge = x + (n % 2 * 2 - 1) * (width / 2 - 0.035)
  front(width, H, { x, 0.045 - D / 2, 0 }, look, shaker)
  if shaker then knob({ edge, 0.025 - D / 2, 0.09 }, brass) else handle(0.14, { edge, 0.025 - D / 2, 0.12 }, iron, true) end
end
