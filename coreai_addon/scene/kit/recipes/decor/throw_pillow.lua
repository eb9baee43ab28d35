--[[
about = "A loose cushion."
aliases = ["pillow", "cushion"]
words = "sofa bed"
size = [0.45, 0.45, 0.15]
proportional = true
mount = "surface"
]]
pillow({ W, D, H }, { 0, 0, 0 }, main(table.unpack(textiles)))
