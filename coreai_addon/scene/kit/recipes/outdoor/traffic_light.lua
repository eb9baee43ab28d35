--[[
about = "A traffic signal on a pole."
aliases = ["traffic_signal"]
words = "street road crossing city"
size = [0.42, 0.42, 3.2]
proportional = true
fields.showing = { default = "red", choices = ["red", "amber", "green"] }
]]
local metal = main(charcoal, ochre)
cylinder(0.09, 0.9, { 0, 0.1, 0 }, metal, { round = 0.02 })
cylinder(0.05, 2.2, { 0, 0.1, 0.85 }, metal)
box({ 0.42, 0.015, 1 }, { 0, 0.04, 2.2 }, white, { round = 0.007 })
box({ 0.32, 0.16, 0.9 }, { 0, -0.03, 2.25 }, iron, { round = 0.03 })
for n, lamp in ipairs({ { "green", "#19d36b", "#0c2a18" }, { "amber", "#ffa213", "#33230a" }, { "red", "#ff2412", "#300c0a" } }) do
  local z = 2.14 + n * 0.28
  disc(0.095, 0.012, { 0, -0.11, z }, fields.showing == lamp[1] and finish("glow", lamp[2]) or glaze(lamp[3]))
  sheet(12, 1, function(u, v) return { 0.11 * cos(u * 180), -0.11 - v * (0.04 + 0.08 * sin(u * 180)), z + 0.11 * sin(u * 180) } end, iron)
end
