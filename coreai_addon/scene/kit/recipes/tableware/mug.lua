--[[
about = "A mug of coffee, or a cup on a saucer."
aliases = ["cup", "teacup"]
words = "tea drink cafe kitchen"
size = [0.118, 0.084, 0.095]
styles = ["mug", "cup"]
sizes.cup = [0.145, 0.145, 0.07]
proportional = true
mount = "surface"
]]
local look, drink = main(style == "cup" and china or glaze("#cf9c43"), glaze("#3a5d78"), glaze("#8fa9a0")), glaze("#35190b", "Coffee")
if style == "cup" then
  lathe({ { 0, 0 }, { 0.04, 0 }, { 0.0725, 0.012 }, { 0.0725, 0.015 }, { 0.04, 0.005 }, { 0, 0.005 } }, { 0, 0, 0 }, look, { bend = 0.004 })
  lathe({ { 0, 0.005 }, { 0.02, 0.005 }, { 0.038, 0.028 }, { 0.045, 0.066 }, { 0.042, 0.065 }, { 0.034, 0.03 }, { 0, 0.012 } }, { 0, 0, 0 }, look, { curved = true })
  cylinder(0.041, 0.002, { 0, 0, 0.053 }, drink, { round = 0 })
  return tube({ { 0.043, 0, 0.055 }, { 0.063, 0, 0.055 }, { 0.062, 0, 0.035 }, { 0.036, 0, 0.026 } }, 0.0035, look, { curved = true })
end
lathe({ { 0, 0 }, { 0.04, 0 }, { 0.042, 0.095 }, { 0.038, 0.095 }, { 0.036, 0.008 }, { 0, 0.008 } }, { 0, 0, 0 }, look, { bend = 0.005, sides = 28 })
cylinder(0.038, 0.002, { 0, 0, 0.076 }, drink, { round = 0 })
tube({ { 0.04, 0, 0.077 }, { 0.071, 0, 0.079 }, { 0.071, 0, 0.025 }, { 0.039, 0, 0.022 } }, 0.006, look, { bend = 0.025 })
