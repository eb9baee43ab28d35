--[[
about = "A row of steel lockers."
aliases = ["locker"]
words = "storage gym changing corridor"
size = [1.2, 0.45, 1.8]
min = [0.28, 0.3, 0.9]
max = [8, 0.7, 2.4]
clearance = 0.8
]]
local look, y = main(paint("#3f6a86"), sage, rust), 0.045 - D / 2
box({ W - 0.02, D - 0.08, 0.1 }, { 0, 0.03, 0 }, charcoal)
box({ W, D - 0.035, H - 0.1 }, { 0, 0.0175, 0.1 }, look)
for x, width in cells(fitting(W, 0.3), W - 0.015) do
  for z, height in cells(fitting(H, 0.95), H - 0.12) do
    local middle = H / 2 + 0.05 + z
    front(width - 0.01, height - 0.01, { x, y, middle - height / 2 }, look)
    handle(0.09, { x + width / 2 - 0.045, y - 0.02, middle }, chrome, true)
    for slot in cells(low and 0 or 3, 0.08) do
      box({ width * 0.5, 0.002, 0.009 }, { x, y - 0.02, middle + height * 0.36 + slot }, iron, { round = 0 })
    end
  end
end
