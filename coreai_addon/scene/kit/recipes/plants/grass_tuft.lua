--[[
about = "A tuft of long grass, or of meadow flowers."
aliases = ["grass", "wildflowers"]
words = "garden field outdoor nature reeds"
size = [0.42, 0.42, 0.42]
styles = ["grass", "meadow"]
proportional = true
]]
local green, count = main(finish("leaf", "#5f8433")), low and 14 or 60
for n = 1, count do
  local out, angle = 0.1 * sqrt(n / count), n * 137.5
  leaf(random(0.28, 0.44), low and 0.035 or 0.014, { -out * sin(angle), out * cos(angle), 0 }, green, { rx = 90 - out * random(40, 160), rz = angle }, random(0.05, 0.25))
end
for x, y, _, n in around(style == "meadow" and 7 or 0, 1) do
  local out = random(0.05, 0.17)
  local head = { x * out, y * out, random(0.3, 0.41) }
  tube({ { x * 0.03, y * 0.03, 0 }, head }, 0.0018, green)
  cylinder(0.03, 0.004, head, ({ white, paint("#d9503c"), white })[n % 3 + 1], { ribs = 7, rib_depth = 0.5, round = 0, rx = 25 })
  ball(0.016, head, ochre)
end
