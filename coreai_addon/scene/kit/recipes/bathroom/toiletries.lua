--[[
about = "Soap, lotion and a jar on a tray."
aliases = ["soap"]
words = "shampoo cosmetics bottles"
size = [0.26, 0.12, 0.19]
proportional = true
mount = "surface"
]]
local amber = main(glaze("#7a4318", "Amber"), glaze("#46645a", "Green Glaze"))
box({ 0.26, 0.12, 0.012 }, { 0, 0, 0 }, marble, { round = 0.004 })
for _, each in ipairs({ { -0.08, 0.135, amber }, { -0.005, 0.105, china } }) do
  local x, tall, look = table.unpack(each)
  lathe({ { 0, 0 }, { 0.031, 0 }, { 0.031, tall - 0.015 }, { 0.011, tall }, { 0, tall } }, { x, 0.008, 0.012 }, look, { bend = 0.008 })
  cylinder(0.012, 0.018, { x, 0.008, tall + 0.01 }, iron)
  tube({ { x, 0.008, tall + 0.02 }, { x, 0.008, tall + 0.05 }, { x, -0.03, tall + 0.048 } }, 0.0045, iron, { bend = 0.006 })
end
cylinder(0.036, 0.045, { 0.08, -0.004, 0.012 }, cream)
cylinder(0.038, 0.014, { 0.08, -0.004, 0.057 }, oak)
