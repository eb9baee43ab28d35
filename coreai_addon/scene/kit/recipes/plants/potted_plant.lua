--[[
about = "A large house plant in a pot."
aliases = ["plant", "houseplant"]
words = "indoor ficus fig palm snake"
size = [0.7, 0.7, 1.5]
styles = ["fig", "palm", "snake"]
sizes.palm = [1.18, 1.18, 1.38]
sizes.snake = [0.5, 0.5, 0.92]
proportional = true
]]
local green = finish("leaf", "#35602c", { name = "Dark Leaves" })
pot(style == "snake" and 0.15 or 0.19, 0.33, { 0, 0, 0 }, main(terracotta, china, charcoal))
if style == "snake" then
  for n = 1, 18 do
    local out = 0.02 + n * 0.0042
    leaf(0.68 - n * 0.016, 0.075, { -out * sin(n * 137), out * cos(n * 137), 0.29 }, n % 3 == 0 and greenery or green, { rx = 90 - n * 0.75, ry = random(-40, 40), rz = n * 137 }, 0.04)
  end
elseif style == "palm" then
  for n = 1, low and 7 or 11 do
    local out, tall = 0.18 + n * 0.034, 1.12 - n * 0.055
    frond({ 0, 0, 0.3 }, n * 137 + random(-15, 15), out, tall, 0.2, n % 2 == 0 and greenery or green)
  end
else
  for x, y, angle, stem in around(3, 0.17, random(0, 120)) do
    local tall = 1.3 - stem * 0.23
    local function along(t) return { x * (0.15 + t ^ 2), y * (0.15 + t ^ 2), 0.3 + tall * t } end
    tube({ along(0), along(0.4), along(0.7), along(1) }, 0.011, bark, { tip = 0.005, curved = true })
    for n = 1, 14 do
      local size = random(0.22, 0.3)
      leaf(size, size * 0.62, along(0.3 + n * 0.05), n % 2 == 0 and greenery or green, { rx = random(15, 45) + n * 1.5, rz = n * 137 + angle })
    end
  end
end
