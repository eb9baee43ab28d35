--[[
about = "A flat television, on feet or for a wall."
aliases = ["television"]
words = "screen"
size = [1.24, 0.24, 0.78]
styles = ["feet", "flat"]
sizes.flat = [1.24, 0.04, 0.71]
proportional = true
mount = "surface"
]]
local case, lift = main(iron), style == "feet" and 0.07 or 0
box({ 1.24, 0.02, 0.71 }, { 0, 0, lift }, case, { round = 0.005 })
box({ 1.22, 0.004, 0.682 }, { 0, -0.009, lift + 0.018 }, screen, { round = 0 })
box({ 0.8, 0.03, 0.4 }, { 0, 0.014, lift + 0.06 }, case, { round = 0.012 })
if style == "feet" then
  for side in sides() do
    tube({ { side * 0.46, -0.116, 0.006 }, { side * 0.42, 0, 0.08 }, { side * 0.46, 0.116, 0.006 } }, 0.007, steel, { bend = 0.01 })
  end
end
