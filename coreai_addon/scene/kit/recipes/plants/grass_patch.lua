--[[
about = "A round patch of grass, wild flowers or reeds, light enough to cover the ground with."
aliases = ["turf"]
words = "lawn meadow field reeds outdoor nature"
size = [1.4, 1.4, 0.3]
styles = ["green", "flowers", "dry", "reeds"]
sizes.flowers = [1.4, 1.4, 0.45]
sizes.dry = [0.7, 0.7, 0.4]
sizes.reeds = [1.1, 1.1, 1.2]
proportional = true
]]
local green = main(finish("leaf", ({ green = "#6c8f35", flowers = "#6c8f35", dry = "#b39f62", reeds = "#708a3c" })[style], { roughness = 0.7 }))
local count = (({ green = 420, flowers = 160, dry = 130, reeds = 110 })[style]) // (low and 4 or 1)
local lean, thick = min(H * 0.55, W * 0.25), (style == "reeds" and 0.014 or 0.009) * (low and 2.5 or 1)
local points, faces = {}, {}
for n = 1, count do
  local out, way = sqrt(n / count), n * 137.5
  local x, y = (W / 2 - lean * 0.7) * out * cos(way), (D / 2 - lean * 0.7) * out * sin(way)
  local turn, tall, first = way + random(-110, 110), H * random(0.45, 1) * (style == "flowers" and 0.75 or 1), #points
  local dx, dy = cos(turn), sin(turn)
  for _, at in ipairs({ { 0, -1, 0 }, { 0, 1, 0 }, { 0.3, 0.9, 0.62 }, { 0.3, -0.9, 0.62 }, { 1, 0, 1 } }) do
    points[#points + 1] = { x + dx * lean * at[1] - dy * thick * at[2], y + dy * lean * at[1] + dx * thick * at[2], tall * at[3] }
  end
  faces[#faces + 1] = { first + 1, first + 2, first + 3, first + 4 }
  faces[#faces + 1] = { first + 4, first + 3, first + 5 }
end
mesh(points, faces, green, { flat = true })
local petals = paint(({ "#f4f1e6", "#d8382a", "#f0c020", "#8577d6" })[seed % 4 + 1])
for x, y in around(style == "flowers" and 22 or style == "reeds" and 6 or 0, W * 0.42) do
  local out = sqrt(random(0, 1)) * (style == "reeds" and 0.6 or 1)
  local head = { x * out, y * out, H * (style == "reeds" and random(0.7, 0.86) or random(0.62, 0.95)) }
  tube({ { head[1] * 0.9, head[2] * 0.9, 0 }, head }, 0.003, green, { sides = 3 })
  if style == "reeds" then cylinder(0.016, H * 0.13, head, walnut, { sides = 5, round = 0 })
  else cylinder(0.008, 0.022, head, petals, { top = 0.03, sides = 6, round = 0, rx = random(-30, 30) }) end
end
