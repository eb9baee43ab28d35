--[[
about = "A vase, with flowers, with leafy sprigs or empty."
aliases = ["flowers", "bouquet"]
words = "tulips ornament"
size = [0.3, 0.3, 0.48]
styles = ["flowers", "sprigs", "empty"]
sizes.sprigs = [0.36, 0.36, 0.6]
sizes.empty = [0.16, 0.16, 0.24]
proportional = true
mount = "surface"
]]
lathe({ { 0, 0 }, { 0.045, 0 }, { 0.079, random(0.06, 0.12) }, { 0.04, 0.185 }, { 0.031, 0.215 }, { 0.04, 0.24 }, { 0.025, 0.215 }, { 0, 0.17 } }, { 0, 0, 0 },
  main(china, glaze("#3a5d78"), terracotta, glaze("#41695f")), { curved = true, ribs = seed % 2 * 16 })
local petals = paint(({ "#d9503c", "#e8b53a", "#e59aae", "#f2efe6" })[seed % 4 + 1])
for x, y, angle, n in around(style == "flowers" and 11 or style == "sprigs" and 5 or 0, 1) do
  local out = style == "flowers" and (n % 2 == 0 and 0.06 or 0.12) or random(0.11, 0.15)
  local top = (style == "flowers" and 0.47 - out * 0.6 or 0.55) + random(-0.025, 0.015)
  local function along(t) return { x * out * t ^ 2, y * out * t ^ 2, 0.17 + (top - 0.17) * t } end
  tube({ along(0), along(0.5), along(1) }, 0.0022, greenery, { curved = true })
  if style == "flowers" then
    lathe({ { 0, 0 }, { 0.017, 0.008 }, { 0.021, 0.028 }, { 0.012, 0.052 }, { 0, 0.035 } }, along(1), petals, { curved = true, ribs = 5, rib_depth = 0.2, ry = out * 200, rz = angle })
    leaf(0.15, 0.03, along(0.25), greenery, { rx = 65, rz = angle - 75 })
  else
    for step = 3, 10 do leaf(0.06, 0.036, along(step / 10), greenery, { rx = random(20, 60), rz = step * 137 + angle }) end
  end
end
