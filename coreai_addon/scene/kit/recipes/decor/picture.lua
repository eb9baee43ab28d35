--[[
about = "A framed print. Each seed gives another."
aliases = ["painting", "poster", "wall_art"]
words = "frame artwork"
size = [0.6, 0.035, 0.8]
min = [0.12, 0.02, 0.12]
max = [4, 0.1, 3]
styles = ["abstract", "landscape"]
sizes.landscape = [0.9, 0.035, 0.62]
mount = "wall"
elevation = 1.2
]]
local margin = min(W, H) * 0.14
local w, h, layer = W / 2 - margin, H - 2 * margin, 0
frame({ W, D, H }, min(0.022, margin / 2), { 0, 0, 0 }, main(oak, iron, walnut, brass))
box({ W - 0.01, D / 2, H - 0.01 }, { 0, D / 4 - 0.001, 0.005 }, white, { round = 0 })
local function print_shape(outline, look)
  layer = layer + 1
  extrude(outline, 0.0004, { 0, -0.001 - layer * 0.0005, margin }, look, { plane = "front", round = 0 })
end
local function circle(x, z, radius) return arc(x, z, radius, 0, 360) end
local function ink(n) return ({ rust, ochre, charcoal, forest, navy })[(n + seed) % 5 + 1] end

if style == "landscape" then
  local hues = ({ { "#ecd2ae", "#d49a72", "#a8603f", "#5a4438" }, { "#d5e0dc", "#94b0a8", "#587d72", "#2c4a42" }, { "#e9cfc4", "#9aa3bd", "#5a6890", "#2c3652" } })[seed % 3 + 1]
  print_shape({ { -w, 0 }, { w, 0 }, { w, h }, { -w, h } }, paint(hues[1]))
  print_shape(circle(w * random(-0.5, 0.5), h * 0.72, min(w, h) * 0.16), white)
  for n = 2, 4 do
    local hill, phase = { { w, 0 }, { -w, 0 } }, random(0, 360)
    for step = 0, 24 do hill[step + 3] = { w * (step / 12 - 1), h * (0.92 - 0.18 * n + 0.08 * sin(step * 17 + phase) + 0.03 * sin(step * 43 + phase * 2)) } end
    print_shape(hill, paint(hues[n]))
  end
elseif seed % 3 == 0 then
  local r = min(w * 0.9, h * 0.29)
  print_shape(arc(0, h / 2 - r * 1.65, r * 0.65, 0, 180), ink(0))
  print_shape(arc(0, h / 2, r, 180, 360), ink(2))
  print_shape(circle(r * random(-0.3, 0.3), h / 2 + r * 0.8, r * 0.65), ink(1))
elseif seed % 3 == 1 then
  local r = min(w, h * 0.6)
  for n, share in ipairs({ 1, 0.72, 0.44 }) do
    print_shape(arc(0, h * 0.9 - r, r * share, 0, 180, { { -r * share, h * 0.1 }, { r * share, h * 0.1 } }), n == 3 and white or ink(n + 3))
  end
else
  local cell = min(w, h / 2)
  for x in cells(floor(2 * w / cell + 0.01), floor(2 * w / cell + 0.01) * cell) do
    for z in cells(floor(h / cell + 0.01), floor(h / cell + 0.01) * cell) do
      local turn = math.random(4) * 90
      local corner = { x - cell * 0.48 * (cos(turn) - sin(turn)), h / 2 + z - cell * 0.48 * (cos(turn) + sin(turn)) }
      layer = 0
      print_shape(arc(corner[1], corner[2], cell * 0.96, turn, turn + 90, { corner }), ink(math.random(4)))
    end
  end
end
