--[[
about = "A toilet with its cistern."
aliases = ["wc", "lavatory"]
size = [0.39, 0.68, 0.8]
styles = ["modern", "classic"]
proportional = true
clearance = 0.6
]]
local body, classic = main(china), style == "classic"
local foot = classic and { { 0.26, 0.46, 0, 0.12, 0.03 }, { 0.2, 0.38, 0.08, 0.1, 0.05 }, { 0.22, 0.38, 0.18, 0.11, 0.03 } }
  or { { 0.27, 0.54, 0, 0.13, 0.06 }, { 0.28, 0.55, 0.08, 0.14, 0.055 }, { 0.31, 0.58, 0.2, 0.15, 0.03 } }
loft({ foot[1], foot[2], foot[3], { 0.365, 0.6, 0.33, 0.18, -0.03 }, { 0.37, 0.61, 0.4, 0.18, -0.03 } }, { 0, 0, 0 }, body, { bend = 0.05 })
for n, z in ipairs({ 0.403, 0.425 }) do
  loft({ { 0.37, 0.47, z, 0.17 }, { 0.38, 0.48, z + 0.008, 0.18 }, { 0.375, 0.475, z + 0.018, 0.18 }, { 0.33, 0.43, z + 0.018 + n * 0.002, 0.16 } },
    { 0, -0.1, 0 }, classic and walnut or body)
end
box({ 0.3, 0.2, 0.12 }, { 0, 0.22, 0.29 }, body, { round = 0.03 })
box({ 0.375, 0.18, 0.38 }, { 0, 0.245, 0.39 }, body, { round = 0.035, taper = 0.9 })
box({ 0.39, 0.195, 0.035 }, { 0, 0.243, 0.76 }, body, { round = 0.015 })
if classic then tube({ { -0.13, 0.16, 0.7 }, { -0.13, 0.135, 0.7 }, { -0.06, 0.135, 0.69 } }, 0.007, brass)
else cylinder(0.024, 0.006, { 0, 0.243, 0.794 }, chrome) end
