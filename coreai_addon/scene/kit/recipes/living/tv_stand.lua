--[[
about = "A low media unit with doors and an open shelf."
aliases = ["tv_unit", "media_console"]
size = [1.6, 0.42, 0.5]
min = [0.9, 0.3, 0.35]
styles = ["slatted", "plain"]
clearance = 0.6
]]
local wood, foot, door = main(oak, walnut, white), 0.15, W * 0.3
legs(W / 2 - 0.14, D / 2 - 0.08, foot + 0.005, 0.022, wood, 0.03)
frame({ W, D, H - foot }, 0.022, { 0, 0, foot }, wood)
box({ W - 0.04, 0.01, H - foot - 0.04 }, { 0, D / 2 - 0.01, foot + 0.02 }, wood)
box({ W - 2 * door, D - 0.05, 0.016 }, { 0, 0, (H + foot) / 2 }, wood)
box({ min(0.34, W * 0.3), D * 0.55, 0.045 }, { 0, -0.03, foot + 0.022 }, charcoal)
for side in sides() do
  local x = side * (W / 2 - 0.022 - door / 2)
  box({ door, D - 0.04, H - foot - 0.044 }, { x, 0.005, foot + 0.022 }, style == "plain" and wood or charcoal)
  if style == "plain" or low then
    front(door, H - foot - 0.044, { x, 0.03 - D / 2, foot + 0.022 }, cream)
    disc(0.014, 0.01, { x - side * (door / 2 - 0.05), 0.01 - D / 2, H - 0.09 }, brass)
  else
    for slat, pitch in cells(fitting(door, 0.035), door) do
      box({ pitch * 0.72, 0.02, H - foot - 0.048 }, { x + slat, 0.016 - D / 2, foot + 0.024 }, wood)
    end
  end
end
surface({ W, D }, { 0, 0, H })
