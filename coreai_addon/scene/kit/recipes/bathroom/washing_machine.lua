--[[
about = "A front-loading washing machine."
aliases = ["washer", "dryer"]
words = "laundry appliance utility"
size = [0.6, 0.62, 0.85]
proportional = true
clearance = 0.7
]]
local case, y = main(white, steel, charcoal), -0.29
for x, at in corners(0.25, 0.24) do cylinder(0.02, 0.02, { x, at, 0 }, rubber) end
box({ 0.6, 0.58, 0.835 }, { 0, 0, 0.015 }, case, { round = 0.015 })
for _, z in ipairs({ 0.11, 0.71 }) do box({ 0.58, 0.003, 0.004 }, { 0, y, z }, charcoal, { round = 0 }) end
ring(0.185, 0.06, { 0, y - 0.008, 0.42 }, chrome, { rx = 90 })
lathe({ { 0.17, 0 }, { 0.12, 0.03 }, { 0, 0.04 } }, { 0, y, 0.42 }, screen, { rx = 90, curved = true })
disc(0.035, 0.025, { 0, y, 0.775 }, chrome)
box({ 0.15, 0.004, 0.055 }, { 0.17, y, 0.748 }, screen)
box({ 0.17, 0.012, 0.08 }, { -0.18, y, 0.735 }, case)
surface({ 0.56, 0.54 }, { 0, 0, 0.85 })
