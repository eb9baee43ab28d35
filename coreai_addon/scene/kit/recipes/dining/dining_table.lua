--[[
about = "A table to eat at."
aliases = ["table", "kitchen_table"]
size = [1.8, 0.9, 0.75]
min = [0.6, 0.5, 0.45]
max = [6, 2.4, 1.15]
styles = ["modern", "farmhouse", "round"]
sizes.round = [1.2, 1.2, 0.75]
clearance = 0.7
]]
local wood, under = main(oak, walnut), H - 0.035
if style == "round" then
  local oval, r = { 1, D / W, 1 }, W / 2
  cylinder(r, 0.035, { 0, 0, under }, wood, { round = 0.012, scale = oval })
  cylinder(r * 0.42, under, { 0, 0, 0 }, wood, { top = r * 0.24, ribs = 32, rib_depth = 0.06, scale = oval })
  return surface({ W * 0.7, D * 0.7 }, { 0, 0, H })
elseif style == "farmhouse" then
  -- An odd number, so that no seam runs under what stands in the middle.
  for y, plank in cells(fitting(D, 0.18) // 2 * 2 + 1, D) do box({ W, plank, 0.035 }, { 0, y, under }, wood) end
  box({ W - 0.2, D - 0.2, 0.1 }, { 0, 0, under - 0.1 }, cream)
  for x, y in corners(W / 2 - 0.12, D / 2 - 0.12) do
    local top = under - 0.14
    box({ 0.085, 0.085, 0.14 }, { x, y, top }, cream)
    lathe({ { 0, 0 }, { 0.02, 0 }, { 0.03, top * 0.08 }, { 0.021, top * 0.14 }, { 0.042, top * 0.7 }, { 0.026, top * 0.85 },
      { 0.04, top * 0.92 }, { 0.028, top } }, { x, y, 0 }, cream, { curved = true })
  end
else
  loft({ { W - 0.05, D - 0.05, under, 0.04 }, { W, D, H - 0.014, 0.06 }, { W, D, H, 0.06 } }, { 0, 0, 0 }, wood)
  box({ W - 0.28, D - 0.24, 0.06 }, { 0, 0, under - 0.06 }, wood)
  legs(W / 2 - 0.15, D / 2 - 0.13, under + 0.005, 0.034, wood, 0.06)
end
surface({ W - 0.06, D - 0.06 }, { 0, 0, H })
