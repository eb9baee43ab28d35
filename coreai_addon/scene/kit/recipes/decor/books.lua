--[[
about = "A stack of books, or a row between bookends."
aliases = ["book"]
words = "reading library study"
size = [0.28, 0.22, 0.1]
min = [0.1, 0.1, 0.02]
max = [2, 0.4, 0.6]
styles = ["stack", "row"]
sizes.row = [0.36, 0.16, 0.23]
mount = "surface"
]]
local function cover(n) return n == 1 and main(rust, navy, forest) or accents[(n * 2 + seed) % #accents + 1] end
if style == "row" then
  for x, thick, n in cells(fitting(W, 0.035), W - 0.04) do
    local share = n == 1 and 1 or random(0.75, 1)
    book({ thick - 0.001, D * share, H * share }, { x, D * (share - 1) / 2, 0 }, cover(n))
    box({ thick * 0.5, 0.002, H * 0.1 }, { x, 0.0005 - D / 2, H * share * 0.7 }, brass, { round = 0 })
  end
  for side in sides() do box({ 0.02, D * 0.7, H * 0.6 }, { side * (W / 2 - 0.01), 0, 0 }, marble) end
  return
end
local count = fitting(H, 0.033)
for z, thick, n in cells(count, H) do
  local share = 1 - 0.25 * (n - 1) / count
  group({ 0, 0, H / 2 + z }, { rz = n > 1 and random(-1, 1) * 10 * min(W / D, D / W) or 0 }, function()
    book({ thick, D * share, W * share }, { -W * share / 2, 0, 0 }, cover(count + 1 - n), { ry = 90 })
  end)
end
surface({ W * 0.6, D * 0.6 }, { 0, 0, H })
