--[[
about = "A run of base units under a worktop."
aliases = ["counter", "kitchen_cabinet", "worktop"]
words = "cupboard drawers"
size = [1.2, 0.62, 0.9]
min = [0.3, 0.4, 0.7]
max = [8, 1, 1.15]
styles = ["shaker", "modern"]
clearance = 0.9
]]
local top = base_units(W, D, H, { 0, 0, 0 }, true)
box({ W, D, 0.035 }, { 0, 0, H - 0.035 }, top)
surface({ W, D - 0.04 }, { 0, 0, H })
