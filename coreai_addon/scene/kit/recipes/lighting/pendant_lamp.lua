--[[
about = "A lamp that hangs from the ceiling on a cord, and gives light."
aliases = ["pendant", "pendant_light", "hanging_lamp"]
words = "light dining kitchen cafe"
size = [0.4, 0.4, 0.9]
min = [0.15, 0.15, 0.45]
max = [0.9, 0.9, 5]
styles = ["dome", "globe", "drum"]
sizes.globe = [0.28, 0.28, 0.9]
mount = "ceiling"
lamp = true
]]
local metal, r = style == "dome" and main(forest, finish("copper"), iron, white) or main(brass, iron), W / 2
local tall = min(H - 0.12, style == "globe" and W or W * 0.52)
group({ 0, 0, 0 }, { scale = { 1, D / W, 1 } }, function()
  if style == "dome" then
    lathe(arc(0, 0, r, 0, 90), { 0, 0, 0 }, metal, { wall = 0.002, scale = { 1, 1, tall / r } })
    lathe(arc(0, 0, r - 0.003, 0, 90), { 0, 0, 0 }, white, { wall = 0.002, scale = { 1, 1, tall / r } })
    ball(tall * 0.4, { 0, 0, tall * 0.3 }, shade())
    light({ 0, 0, tall * 0.3 }, 25, { radius = tall * 0.12 })
  elseif style == "globe" then
    blob({ W, W, tall }, { 0, 0, 0 }, shade())
    light({ 0, 0, tall / 2 }, 40)
  else
    lampshade(r, r, tall, { 0, 0, 0 }, 40)
  end
end)
cylinder(0.024, 0.06, { 0, 0, tall - 0.01 }, brass)
tube({ { 0, 0, tall }, { 0, 0, H - 0.01 } }, 0.004, iron)
cylinder(0.05, 0.025, { 0, 0, H - 0.025 }, metal)
