--[[
about = "A padded footstool, or a round pouf."
aliases = ["pouf", "footstool"]
words = "seating"
size = [0.7, 0.5, 0.42]
styles = ["legs", "round"]
sizes.round = [0.52, 0.52, 0.38]
]]
local cover = main(textiles[2], tan, wool, textiles[1])
if style == "round" then
  local r = W / 2
  lathe({ { 0, 0 }, { r * 0.7, 0 }, { r * 0.96, H * 0.22 }, { r, H * 0.55 }, { r * 0.85, H * 0.9 }, { r * 0.4, H }, { 0, H * 0.96 } },
    { 0, 0, 0 }, cover, { curved = true, ribs = 22, rib_depth = 0.05, scale = { 1, D / W, 1 } })
else
  legs(W / 2 - 0.08, D / 2 - 0.08, H * 0.4, 0.024, walnut, 0.025)
  box({ W - 0.02, D - 0.02, H * 0.25 }, { 0, 0, H * 0.38 }, cover, { round = 0.02 })
  cushion({ W, D, H * 0.42 }, { 0, 0, H * 0.58 }, cover)
end
