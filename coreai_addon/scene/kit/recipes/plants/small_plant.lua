--[[
about = "A little plant in a pot, for a shelf or a table."
aliases = ["desk_plant"]
words = "indoor herb succulent cactus potted"
size = [0.28, 0.28, 0.3]
styles = ["leafy", "succulent", "cactus"]
sizes.succulent = [0.16, 0.16, 0.18]
sizes.cactus = [0.15, 0.13, 0.3]
proportional = true
mount = "surface"
]]
pot(0.065, 0.11, { 0, 0, 0 }, main(style == "leafy" and china or terracotta, glaze("#3a5d78"), charcoal))
local pale = finish("leaf", "#5f8a68", { name = "Grey Leaves" })
if style == "cactus" then
  lathe({ { 0.024, 0 }, { 0.033, 0.09 }, { 0.029, 0.18 }, { 0, 0.205 } }, { 0, 0, 0.095 }, pale, { curved = true, ribs = 9, rib_depth = 0.25 })
  for side in sides() do
    local z = random(0.15, 0.19)
    tube({ { 0, 0, z }, { side * 0.06, 0, z }, { side * 0.06, 0, z + 0.06 } }, 0.015, pale, { bend = 0.03 })
    ball(0.03, { side * 0.06, 0, z + 0.06 }, pale)
  end
  return
end
for n = 1, low and 12 or 26 do
  local share, angle = n / (low and 12 or 26), n * 137.5
  if style == "succulent" then
    lathe({ { 0, 0 }, { 0.016, 0.04 }, { 0.012, 0.07 }, { 0, 0.09 } }, { 0, 0, 0.1 }, pale, { sides = 8, rx = -8 - share * 68, rz = angle, scale = { 1, 0.5, 0.85 + share * 0.15 } })
  else
    local out = 0.015 + share * 0.06
    local tip = { -out * sin(angle), out * cos(angle), 0.28 - share * 0.13 + random(-0.015, 0.015) }
    tube({ { 0, 0, 0.1 }, { tip[1] * 0.35, tip[2] * 0.35, tip[3] - 0.03 }, tip }, 0.0014, greenery)
    leaf(0.075, 0.055, tip, greenery, { rx = 40 - share * 45, rz = angle })
  end
end
