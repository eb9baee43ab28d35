--[[
about = "A sconce that gives light."
aliases = ["sconce", "wall_light"]
words = "light"
size = [0.18, 0.23, 0.3]
styles = ["shade", "globe"]
sizes.globe = [0.16, 0.22, 0.26]
proportional = true
mount = "wall"
elevation = 1.6
lamp = true
]]
local metal = main(brass, iron)
disc(0.05, 0.015, { 0, 0.14, 0.05 }, metal)
tube({ { 0, 0.13, 0.05 }, { 0, 0, 0.05 }, { 0, 0, style == "globe" and 0.11 or 0.15 } }, 0.007, metal, { bend = 0.04 })
if style == "shade" then return lampshade(0.09, 0.06, 0.15, { 0, 0, 0.15 }, 8) end
cylinder(0.012, 0.02, { 0, 0, 0.09 }, metal, { top = 0.035 })
ball(0.16, { 0, 0, 0.18 }, shade())
light({ 0, 0, 0.18 }, 8)
