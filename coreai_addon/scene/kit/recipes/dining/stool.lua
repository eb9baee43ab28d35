--[[
about = "A bar stool. At 0.45 m it is a low one."
aliases = ["bar_stool"]
words = "seat seating kitchen cafe counter"
size = [0.4, 0.4, 0.75]
min = [0.25, 0.25, 0.25]
styles = ["wooden", "diner"]
]]
group({ 0, 0, 0 }, { scale = { 1, D / W, 1 } }, function()
  local r = W / 2
  if style == "diner" then
    cylinder(r, 0.08, { 0, 0, H - 0.08 }, main(finish("leather", "#9c2a24"), tan), { round = 0.035 })
    cylinder(r - 0.005, 0.035, { 0, 0, H - 0.095 }, chrome)
    lathe({ { 0, 0 }, { r, 0 }, { r, 0.01 }, { 0.03, 0.05 }, { 0.025, H - 0.09 } }, { 0, 0, 0 }, chrome, { bend = 0.03 })
    ring(r * 0.78, 0.018, { 0, 0, H * 0.36 }, chrome)
    return tube({ { 0, -r * 0.78, H * 0.36 }, { 0, r * 0.78, H * 0.36 } }, 0.007, chrome)
  end
  local wood = main(oak, walnut, charcoal)
  cylinder(r * 0.88, 0.04, { 0, 0, H - 0.04 }, wood, { round = 0.016 })
  legs(r * 0.45, r * 0.45, H - 0.03, 0.021, wood, r * 0.55 - 0.012)
  ring(r * 1.02 - 0.012, 0.016, { 0, 0, H * 0.38 }, iron)
end)
if style == "wooden" then surface({ W * 0.6, D * 0.6 }, { 0, 0, H }) end
