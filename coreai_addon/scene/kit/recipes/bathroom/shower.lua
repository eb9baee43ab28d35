--[[
about = "A shower with a tray, a tiled back and glass screens."
words = "cubicle enclosure"
size = [0.95, 0.9, 2.1]
min = [0.7, 0.7, 1.8]
max = [2.2, 1.6, 2.6]
styles = ["framed", "frameless"]
clearance = 0.6
]]
local framed = style == "framed"
local metal, back = framed and iron or chrome, D / 2 - 0.02
box({ W, 0.02, H }, { 0, back + 0.01, 0 }, main(finish("tiles", "#7fa39b", { size = 0.4 }), finish("tiles", nil, { size = 0.4 }), marble))
loft({ { W, D - 0.02, 0, 0.02 }, { W, D - 0.02, 0.06, 0.02 }, { W - 0.1, D - 0.12, 0.06, 0.04 }, { W - 0.16, D - 0.18, 0.03, 0.04 } }, { 0, -0.01, 0 }, china)
cylinder(0.045, 0.003, { 0, 0, 0.03 }, chrome)
local function pane(width, at, turn)
  group(at, { rz = turn }, function()
    box({ width - 0.01, 0.006, H - 0.16 }, { 0, 0, 0.062 }, glass, { round = 0 })
    if framed then frame({ width, 0.02, H - 0.15 }, 0.02, { 0, 0, 0.06 }, metal) else box({ width, 0.014, 0.016 }, { 0, 0, H - 0.105 }, metal) end
    for z in cells(framed and 2 or 0, H * 0.62) do box({ width - 0.02, 0.014, 0.014 }, { 0, 0, H / 2 + z }, metal) end
  end)
end
pane(W - 0.06, { 0, 0.03 - D / 2, 0 }, 0)
for side in sides() do pane(D - 0.04, { side * (W / 2 - 0.02), 0, 0 }, 90) end
handle(0.25, { W / 2 - 0.12, 0.027 - D / 2, 1.05 }, metal, true)
tube({ { 0, back - 0.04, 1.05 }, { 0, back - 0.04, H - 0.04 }, { 0, back - 0.38, H - 0.04 }, { 0, back - 0.38, H - 0.13 } }, 0.011, metal, { bend = 0.06 })
cylinder(0.11, 0.014, { 0, back - 0.38, H - 0.14 }, metal)
box({ 0.26, 0.06, 0.045 }, { 0, back - 0.03, 1.03 }, metal, { round = 0.02 })
