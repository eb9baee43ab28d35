--[[
about = "Open shelves, filled with books and vases."
aliases = ["bookshelf", "shelves", "shelving"]
words = "library storage office study"
size = [0.9, 0.32, 1.9]
min = [0.4, 0.22, 0.6]
max = [4, 0.6, 3.2]
styles = ["wooden", "industrial"]
clearance = 0.6
fields.shelves = { default = 0, max = 12, about = "0 is as many as fit." }
fields.books = { default = true, about = "false leaves the shelves free." }
]]
local wood, open = main(walnut, oak, white), style == "industrial"
local bays, rows = fitting(W, 0.9), fields.shelves > 0 and fields.shelves or fitting(H, 0.37)
local pitch = (H - 0.105) / rows
for n = 0, bays do
  local x = (W - 0.025) * (n / bays - 0.5)
  if open then frame({ D, 0.025, H }, 0.025, { x, 0, 0 }, iron, { rz = 90 })
  else box({ 0.025, D, H }, { x, 0, 0 }, wood) end
end
if not open then
  box({ W - 0.03, 0.008, H - 0.01 }, { 0, D / 2 - 0.006, 0.005 }, wood)
  box({ W - 0.03, 0.02, 0.08 }, { 0, 0.03 - D / 2, 0 }, wood)
end
for row = 0, rows do
  local z, free = 0.103 + row * pitch, pitch - 0.025
  box({ W - 0.02, D - 0.012, 0.025 }, { 0, 0, z - 0.025 }, wood)
  for x, width in cells(row < rows and bays or 0, W - 0.025) do
    local half, side = width / 2 - 0.018, pick({ -1, 1 })
    if not fields.books or free < 0.12 then
      surface({ half * 2, D - 0.04 }, { x, 0, z }, { headroom = max(free, 0.001) })
    else
      local ends = { x - side * half, x + side * half * random(-0.1, 0.9) }
      book_row(min(ends[1], ends[2]), max(ends[1], ends[2]), 0.04 - D / 2, z, min(0.2, D - 0.06), min(0.27, free - 0.03))
      if half - abs(ends[2] - x) > 0.16 and side * (ends[2] - x) < half - 0.2 then
        local tall = min(free - 0.03, random(0.12, 0.22))
        lathe({ { 0, 0 }, { 0.035, 0 }, { 0.06, tall * random(0.3, 0.55) }, { 0.022, tall * 0.85 }, { 0.028, tall }, { 0, tall * 0.9 } },
          { x + side * (half - 0.1), -0.02, z }, pick({ china, terracotta, brass }), { curved = true, sides = 16 })
      end
    end
  end
end
surface({ W - 0.06, D - 0.02 }, { 0, 0, H })
