--[[
about = "A microwave oven."
words = "appliance"
size = [0.5, 0.38, 0.29]
proportional = true
mount = "surface"
]]
box({ 0.5, 0.35, 0.28 }, { 0, 0, 0.01 }, main(steel, white, charcoal), { round = 0.01 })
for x, y in corners(0.21, 0.14) do cylinder(0.015, 0.012, { x, y, 0 }, rubber) end
box({ 0.36, 0.01, 0.24 }, { -0.055, -0.176, 0.03 }, screen)
handle(0.18, { 0.1, -0.18, 0.15 }, chrome, true)
box({ 0.08, 0.004, 0.035 }, { 0.188, -0.176, 0.225 }, screen)
for _, z in ipairs({ 0.08, 0.16 }) do disc(0.024, 0.018, { 0.188, -0.175, z }, iron) end
