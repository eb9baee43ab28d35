--[[
about = "A steel cabinet with deep drawers."
aliases = ["file_cabinet"]
words = "storage"
size = [0.45, 0.6, 1.3]
min = [0.3, 0.35, 0.4]
clearance = 0.8
]]
local look, y = main(sage, white, charcoal, ochre), 0.045 - D / 2
box({ W, D - 0.035, H }, { 0, 0.0175, 0 }, look, { round = 0.006 })
for x, width in cells(fitting(W, 0.5), W - 0.03) do
  for z, height in cells(fitting(H, 0.32), H - 0.08) do
    local middle = H / 2 + 0.02 + z
    front(width, height, { x, y, middle - height / 2 }, look)
    handle(0.12, { x, y - 0.02, middle - 0.01 }, chrome)
    box({ 0.085, 0.004, 0.045 }, { x, y - 0.02, middle + 0.035 }, chrome, { round = 0 })
    box({ 0.073, 0.004, 0.033 }, { x, y - 0.021, middle + 0.041 }, white, { round = 0 })
  end
end
surface({ W, D - 0.05 }, { 0, 0.02, H })
