--[[
about = "A street bin."
aliases = ["trash_can", "garbage_can"]
words = "park rubbish waste"
size = [0.5, 0.5, 0.95]
proportional = true
]]
local metal = main(forest, iron)
cylinder(0.2, 0.72, { 0, 0, 0 }, charcoal)
for x, y, angle in around(low and 8 or 18, 0.222) do box({ 0.022, low and 0.15 or 0.06, 0.66 }, { x, y, 0.05 }, oak, { rz = angle }) end
for _, z in ipairs({ 0.04, 0.69 }) do lathe({ { 0.2, 0 }, { 0.243, 0 }, { 0.243, 0.04 }, { 0.17, 0.04 }, { 0.2, 0 } }, { 0, 0, z }, metal) end
for x, y in around(4, 0.21, 45) do tube({ { x, y, 0.72 }, { x, y, 0.86 } }, 0.012, metal) end
lathe({ { 0, 0.85 }, { 0.25, 0.85 }, { 0.24, 0.875 }, { 0.14, 0.93 }, { 0, 0.95 } }, { 0, 0, 0 }, metal, { curved = true })
