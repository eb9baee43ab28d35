--[[
about = "A mantelpiece or an iron stove, with a log fire that gives light."
words = "hearth stove chimney"
size = [1.4, 0.5, 1.15]
min = [0.5, 0.4, 0.8]
styles = ["mantel", "stove"]
sizes.stove = [0.62, 0.5, 1.5]
clearance = 0.8
lamp = true
]]
local function fire(width, y, z)
  for n = -1, 1 do
    tube({ { -width / 2, y + n * 0.07, z + 0.04 + (n == 0 and 0.05 or 0) }, { width / 2, y + n * 0.04, z + 0.04 + (n + 1) * 0.02 } }, 0.036, bark)
  end
  for x, _, n in cells(fields.brightness > 0 and 7 or 0, width * 0.8) do
    local tall = random(0.7, 1) * width * (0.7 - abs(x) / width)
    local heat = finish("glow", n % 2 == 0 and "#ff9a1e" or "#ff5a0a", { glow = 2.5 })
    tube({ { x, y - 0.03, z + 0.07, 0.015 }, { x, y - 0.02, z + 0.08 + tall * 0.3, width * 0.075 },
      { x + random(-0.02, 0.02), y, z + 0.08 + tall * 0.65, width * 0.035 }, { x + random(-0.02, 0.02), y, z + 0.08 + tall, 0.001 } },
      0.01, heat, { curved = true, sides = 8 })
  end
  light({ 0, y - 0.13, z + 0.22 }, 5, { color = "#ff8c3a", radius = 0.05 })
end

if style == "stove" then
  local body, tall = main(iron, cream), min(0.62, H - 0.25)
  legs(W / 2 - 0.07, D / 2 - 0.07, 0.16, 0.028, body, 0.03)
  frame({ W - 0.04, D - 0.04, tall }, 0.06, { 0, 0, 0.15 }, body)
  box({ W - 0.06, 0.03, tall - 0.02 }, { 0, D / 2 - 0.04, 0.16 }, body)
  box({ W, D, 0.025 }, { 0, 0, 0.15 + tall }, body, { round = 0.01 })
  handle(0.14, { W / 2 - 0.05, 0.025 - D / 2, 0.15 + tall / 2 }, brass, true)
  cylinder(0.07, H - tall - 0.16, { 0, 0.08, tall + 0.16 }, iron)
  cylinder(0.08, 0.04, { 0, 0.08, tall + 0.17 }, iron)
  return fire(min(0.6, W - 0.24), 0, 0.21)
end
local stone, pier, bricks = main(white, marble, oak), W * 0.13, finish("brick", "#6a3a2c")
box({ W, D, 0.04 }, { 0, 0, 0 }, finish("stone", "#4a4a4c"))
box({ W - 0.16, 0.03, H - 0.1 }, { 0, D / 2 - 0.015, 0.04 }, finish("brick", "#2c2320"))
box({ W - 0.2, D - 0.17, H * 0.14 }, { 0, 0.08, H * 0.66 }, bricks)
for side in sides() do
  local x = side * (W / 2 - 0.06 - pier / 2)
  box({ pier, D - 0.12, H - 0.14 }, { x, 0.06, 0.04 }, stone)
  for _, z in ipairs({ 0.04, H * 0.76 - 0.06 }) do box({ pier + 0.03, D - 0.1, 0.1 }, { x, 0.05, z }, stone) end
  box({ pier * 0.6, D - 0.172, H * 0.63 }, { x - side * pier * 0.75, 0.08, 0.04 }, bricks)
end
box({ W - 0.13, D - 0.13, H * 0.24 - 0.08 }, { 0, 0.064, H * 0.76 }, stone)
box({ W - 0.03, D - 0.07, 0.06 }, { 0, 0.035, H - 0.1 }, stone, { taper = 0.94 })
box({ W, D - 0.04, 0.04 }, { 0, 0.02, H - 0.04 }, stone, { round = 0.008 })
fire(min(0.6, W * 0.32), 0.06, 0.04)
surface({ W - 0.04, D - 0.08 }, { 0, 0.02, H })
