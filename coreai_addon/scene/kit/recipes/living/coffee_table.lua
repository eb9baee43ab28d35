--[[
about = "A low table for the front of a sofa."
size = [1.1, 0.6, 0.42]
styles = ["modern", "round", "glass"]
sizes.round = [0.9, 0.9, 0.4]
]]
if style == "round" then
  local wood = main(walnut, oak)
  lathe({ { 0, H - 0.035 }, { W / 2 - 0.03, H - 0.035 }, { W / 2, H - 0.012 }, { W / 2, H }, { 0, H } }, { 0, 0, 0 }, wood,
    { bend = 0.003, scale = { 1, D / W, 1 } })
  for x, y in around(3, 1) do
    tube({ { x * W * 0.4, y * D * 0.4, 0 }, { x * W * 0.28, y * D * 0.28, H - 0.025 } }, 0.014, wood, { tip = 0.026 })
  end
  surface({ W * 0.68, D * 0.68 }, { 0, 0, H })
  return
elseif style == "glass" then
  local metal = main(brass, iron)
  for side in sides() do frame({ W, 0.02, H - 0.012 }, 0.02, { 0, side * (D / 2 - 0.01), 0 }, metal) end
  for x, z in corners(W / 2 - 0.01, H / 2 - 0.016) do box({ 0.02, D - 0.04, 0.02 }, { x, 0, z + H / 2 - 0.016 }, metal) end
  box({ W, D, 0.011 }, { 0, 0, H - 0.011 }, glass, { round = 0.001 })
  box({ W - 0.04, D - 0.04, 0.018 }, { 0, 0, 0.012 }, marble)
else
  local wood = main(oak, walnut)
  loft({ { W - 0.04, D - 0.04, H - 0.03, 0.07 }, { W, D, H - 0.012, 0.09 }, { W, D, H, 0.09 } }, { 0, 0, 0 }, wood)
  legs(W / 2 - 0.13, D / 2 - 0.11, H - 0.025, 0.025, wood, 0.04)
  for side in sides() do box({ 0.025, D - 0.17, 0.025 }, { side * (W / 2 - 0.105), 0, H * 0.35 }, wood) end
  for y, pitch in cells(6, D - 0.22) do box({ W - 0.2, pitch * 0.65, 0.012 }, { 0, y, H * 0.35 + 0.025 }, wood) end
end
surface({ W - 0.08, D - 0.08 }, { 0, 0, H })
