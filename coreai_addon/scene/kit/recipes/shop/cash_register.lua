--[[
about = "A till with a screen and a drawer."
aliases = ["till"]
words = "checkout cafe store pay"
size = [0.38, 0.39, 0.36]
proportional = true
mount = "surface"
]]
local case = main(charcoal, cream)
box({ 0.38, 0.37, 0.1 }, { 0, 0, 0 }, case, { round = 0.008 })
front(0.35, 0.07, { 0, -0.18, 0.015 }, steel)
disc(0.009, 0.004, { 0, -0.2, 0.05 }, iron)
extrude({ { -0.16, 0 }, { 0.16, 0 }, { 0.16, 0.08 }, { 0.06, 0.08 }, { -0.16, 0.025 } }, 0.34, { 0, 0, 0.1 }, case, { plane = "side", round = 0.005 })
group({ 0.04, -0.05, 0.152 }, { rx = 14 }, function()
  for x, _, n in cells(5, 0.22) do
    for y in cells(4, 0.18) do box({ 0.034, 0.034, 0.01 }, { x, y, 0 }, n == 5 and rust or white, { round = 0 }) end
  end
end)
box({ 0.055, 0.002, 0.08 }, { -0.125, 0, 0.16 }, white, { rx = -20, round = 0 })
cylinder(0.014, 0.08, { 0.03, 0.12, 0.18 }, steel)
group({ 0.03, 0.1, 0.22 }, { rx = -18 }, function()
  box({ 0.23, 0.02, 0.145 }, { 0, 0, 0 }, case, { round = 0.006 })
  box({ 0.21, 0.002, 0.12 }, { 0, -0.01, 0.013 }, screen, { round = 0 })
end)
