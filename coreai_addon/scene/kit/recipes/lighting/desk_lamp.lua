--[[
about = "A jointed lamp that shines on a desk."
words = "light office task reading"
size = [0.16, 0.4, 0.48]
proportional = true
mount = "surface"
lamp = true
]]
local look = main(forest, iron, ochre, white)
local joints = { { 0, 0.1, 0.04 }, { 0, 0.17, 0.27 }, { 0, -0.07, 0.46 } }
cylinder(0.08, 0.022, { 0, 0.1, 0 }, look, { round = 0.01 })
for side in sides() do tube(joints, 0.0045, brass, { at = { side * 0.01, 0, 0 } }) end
for _, joint in ipairs(joints) do cylinder(0.016, 0.036, { -0.018, joint[2], joint[3] }, look, { ry = 90 }) end
group({ 0, -0.09, 0.46 }, { rx = -25 }, function()
  lathe({ { 0.078, -0.14 }, { 0.06, -0.08 }, { 0.028, -0.05 }, { 0.026, 0.01 }, { 0, 0.02 } }, { 0, 0, 0 }, look, { bend = 0.02, wall = 0.002 })
  ball(0.055, { 0, 0, -0.105 }, shade())
  light({ 0, 0, -0.155 }, 8, { cone = 120, radius = 0.015 })
end)
