--[[
about = "A burning candle in a candlestick, or a lantern."
aliases = ["candlestick"]
words = "light flame lantern"
size = [0.09, 0.09, 0.33]
styles = ["stick", "lantern"]
sizes.lantern = [0.16, 0.16, 0.36]
proportional = true
mount = "surface"
lamp = true
]]
local wick = 0.29
if style == "lantern" then
  local metal = main(iron, brass)
  wick = 0.12
  box({ 0.16, 0.16, 0.018 }, { 0, 0, 0 }, metal)
  for x, y in corners(0.068, 0.068) do box({ 0.01, 0.01, 0.21 }, { x, y, 0.015 }, metal, { round = 0.001 }) end
  loft({ { 0.16, 0.16, 0.22 }, { 0.16, 0.16, 0.23 }, { 0.05, 0.05, 0.28 }, { 0.05, 0.05, 0.295 } }, { 0, 0, 0 }, metal)
  ring(0.032, 0.006, { 0, 0, 0.325 }, metal, { rx = 90 })
  cylinder(0.035, 0.1, { 0, 0, 0.018 }, cream)
else
  lathe({ { 0, 0 }, { 0.045, 0 }, { 0.04, 0.008 }, { 0.009, 0.025 }, { 0.014, 0.06 }, { 0.007, 0.1 }, { 0.02, 0.125 }, { 0.014, 0.14 } }, { 0, 0, 0 }, main(brass, iron, china), { curved = true })
  cylinder(0.011, 0.16, { 0, 0, 0.13 }, cream, { top = 0.009 })
end
local flame = fields.brightness > 0 and finish("glow", "#ffb347", { glow = 6 }) or iron
lathe({ { 0, 0 }, { 0.006, 0.011 }, { 0.004, 0.024 }, { 0, 0.04 } }, { 0, 0, wick }, flame, { curved = true, scale = fields.brightness > 0 and 1 or { 0.2, 0.2, 1 } })
light({ 0, 0, wick + 0.055 }, 0.6, { color = "#ffa94d", radius = 0.008 })
