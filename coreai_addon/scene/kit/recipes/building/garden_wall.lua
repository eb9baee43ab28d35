--[[
about = "A free-standing wall with coping and end piers."
aliases = ["stone_wall", "brick_wall"]
words = "boundary outdoor"
size = [3, 0.42, 1.2]
min = [1.2, 0.25, 0.45]
max = [40, 1, 4]
styles = ["brick", "stone"]
]]
local look, cap = main(style == "brick" and finish("brick") or finish("masonry", nil, { size = 0.5 })), finish("concrete", "#b9b1a0")
box({ W - D, D * 0.55, H - 0.26 }, { 0, 0, 0 }, look)
for x, long in cells(fitting(W, 0.6), W - D) do box({ long - 0.005, D * 0.7, 0.06 }, { x, 0, H - 0.26 }, cap, { round = 0.012 }) end
local bays = fitting(W, 3.5)
for n = 0, bays do
  local x = (W - D) * (n / bays - 0.5)
  box({ D - 0.07, D - 0.07, H - 0.12 }, { x, 0, 0 }, look)
  loft({ { D, D, H - 0.12 }, { D, D, H - 0.07 }, { 0.03, 0.03, H } }, { x, 0, 0 }, cap)
end
