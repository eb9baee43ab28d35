--[[
about = "A conifer: a spreading fir, or a slim cypress."
aliases = ["pine", "fir", "spruce", "conifer"]
words = "forest evergreen christmas outdoor nature"
size = [3.8, 3.8, 8]
styles = ["fir", "cypress"]
sizes.cypress = [1.4, 1.4, 7]
proportional = true
]]
local needles = main(finish("leaf", "#2c4d2a", { roughness = 0.8, name = "Needles" }))
cylinder(W * 0.045, H * 0.85, { 0, 0, 0 }, bark, { top = W * 0.005, round = 0, sides = 10 })
if style == "cypress" then
  lathe({ { 0, H * 0.06 }, { W * 0.38, H * 0.14 }, { W * 0.42, H * 0.35 }, { W * 0.27, H * 0.7 }, { 0, H * 0.97 } }, { 0, 0, 0 }, needles, { sides = 10 })
  for n = 0, low and -1 or 13 do
    local size = W * (0.2 + 0.8 * cos(abs(n - 3) * 8.6))
    leaves({ size, size, H * 0.2 }, { 0, 0, H * (0.04 + n * 0.058) }, needles, { count = 300, length = H * 0.026, width = 0.45 })
  end
  return
end
local tiers = low and 5 or 15
for tier = 0, tiers - 1 do
  local up = tier / tiers
  local reach, z = W / 2 * (1 - up) ^ 0.9, H * (0.12 + 0.82 * up)
  if low then
    cylinder(reach, H * 0.88 - z * 0.6 - H * 0.5 * (1 - up), { 0, 0, z }, needles, { top = 0, rz = random(0, 90) })
  else
    cylinder(reach * 0.5, H * 0.115, { 0, 0, z }, needles, { top = 0, ribs = 6, rib_depth = 0.5, rz = random(0, 90) })
    -- Each bough is a spine with a saw-toothed fringe on both sides.
    for _, _, angle in around(11 - tier // 3, 1, random(0, 90)) do
      local long = reach * random(0.85, 1.15)
      sheet(2, 10, function(u, v)
        local half = long * 0.36 * (1.02 - v) ^ 0.6 * (floor(v * 10 + 0.5) % 2 == 0 and 0.45 or 1) * min(1, 0.3 + v * 2)
        local side = 2 * u - 1
        return { side * half, long * v + abs(side) * half * 0.3, -abs(side) * half * 0.55 - long * (0.62 * v - 0.3 * v ^ 3) }
      end, needles, { at = { 0, 0, z + H * 0.06 + random(-0.015, 0.015) * H }, rz = angle + random(-10, 10), rx = random(-6, 8) + up * 20 })
    end
  end
end
