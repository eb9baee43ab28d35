--[[
about = "A shelving unit stocked with packets, tins and bottles."
aliases = ["store_shelf", "gondola"]
words = "supermarket grocery pantry goods rack"
size = [1.2, 0.45, 1.8]
min = [0.5, 0.3, 0.8]
max = [4, 0.8, 2.6]
clearance = 1.0
fields.stocked = { default = true, about = "false leaves the shelves free." }
]]
local look, rows = main(white, oak, charcoal), fitting(H, 0.4)
local pitch = (H - 0.12) / rows
box({ W - 0.02, 0.02, H - 0.01 }, { 0, D / 2 - 0.015, 0 }, look)
box({ W - 0.02, D - 0.04, 0.1 }, { 0, 0, 0 }, charcoal)
for side in sides() do box({ 0.035, 0.06, H }, { side * (W / 2 - 0.0175), D / 2 - 0.03, 0 }, charcoal) end
for row = 0, rows - 1 do
  local z = 0.125 + row * pitch
  box({ W - 0.01, D - 0.02, 0.025 }, { 0, -0.01, z - 0.025 }, look)
  if not fields.stocked then surface({ W - 0.04, D - 0.08 }, { 0, -0.03, z }, { headroom = pitch - 0.025 }) end
  for middle, room in cells(fields.stocked and fitting(W, 0.38) or 0, W - 0.06) do
    local kind, color, tall = low and 1 or math.random(3), pick(accents), min(pitch - 0.06, random(0.16, 0.28))
    box({ 0.05, 0.002, 0.018 }, { middle, -D / 2, z - 0.021 }, ochre, { round = 0 })
    for x, width in cells(fitting(room, kind == 1 and 0.16 or 0.095), room - 0.02) do
      local at, r = { middle + x, 0.1 - D / 2, z }, width * 0.43
      if kind == 1 then
        box({ width - 0.012, D - 0.1, tall }, { at[1], 0, z }, color, { round = 0 })
        disc(width * 0.26, 0.002, { at[1], 0.05 - D / 2, z + tall * 0.55 }, color == cream and rust or cream, { round = 0, sides = 12 })
      else
        local neck = kind == 2 and r * 0.85 or r * 0.32
        local high = kind == 2 and tall * 0.6 or tall
        lathe({ { 0, 0 }, { r, 0 }, { r, tall * 0.52 }, { neck, high * 0.88 }, { neck, high }, { 0, high } }, at, kind == 2 and steel or color, { sides = 10 })
        lathe({ { r + 0.001, tall * 0.1 }, { r + 0.001, tall * 0.44 } }, at, kind == 2 and color or white, { sides = 10 })
      end
    end
  end
end
