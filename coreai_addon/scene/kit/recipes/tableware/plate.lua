--[[
about = "A plate, or a stack of them."
aliases = ["dish", "plates"]
words = "dining kitchen crockery"
size = [0.26, 0.26, 0.022]
styles = ["single", "stack"]
sizes.stack = [0.26, 0.26, 0.07]
proportional = true
mount = "surface"
]]
local look = main(china, glaze("#8fa9a0"), glaze("#3a4d68"))
for n = 0, style == "stack" and 4 or 0 do
  lathe({ { 0, 0 }, { 0.08, 0 }, { 0.098, 0.011 }, { 0.13, 0.018 }, { 0.13, 0.022 }, { 0.096, 0.016 }, { 0.08, 0.005 }, { 0, 0.005 } }, { 0, 0, n * 0.012 }, look, { bend = 0.004, sides = 40 })
end
