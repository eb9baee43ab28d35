--[[
about = "A fire hydrant."
aliases = ["hydrant"]
words = "street city"
size = [0.36, 0.32, 0.78]
proportional = true
]]
local look = main(paint("#b02a20"), ochre)
lathe({ { 0, 0 }, { 0.15, 0 }, { 0.15, 0.04 }, { 0.1, 0.06 }, { 0.095, 0.56 }, { 0.135, 0.57 }, { 0.135, 0.6 }, { 0.105, 0.61 }, { 0.085, 0.69 }, { 0, 0.74 } }, { 0, 0, 0 }, look, { bend = 0.012 })
cylinder(0.025, 0.06, { 0, 0, 0.72 }, look, { sides = 5 })
for _, turn in ipairs({ -90, 0, 90 }) do
  group({ 0, 0, turn == 0 and 0.4 or 0.45 }, { rz = turn }, function()
    local r = turn == 0 and 0.065 or 0.048
    disc(r, 0.13, { 0, 0, 0 }, look)
    disc(r + 0.01, 0.03, { 0, -0.12, 0 }, look, { round = 0.008 })
    disc(0.02, 0.028, { 0, -0.15, 0 }, steel, { sides = 5 })
  end)
end
for x, y in around(low and 0 or 8, 0.127) do cylinder(0.011, 0.018, { x, y, 0.04 }, steel, { sides = 6, round = 0 }) end
