--[[
about = "A framed mirror."
words = "bathroom hall bedroom"
size = [0.7, 0.03, 0.7]
min = [0.2, 0.015, 0.2]
styles = ["round", "arched", "rectangular"]
sizes.arched = [0.6, 0.03, 1]
sizes.rectangular = [0.6, 0.03, 0.9]
mount = "wall"
elevation = 1.15
]]
local function outline(inset)
  local r = W / 2 - inset
  if style == "rectangular" then return { { -r, inset }, { r, inset }, { r, H - inset }, { -r, H - inset } } end
  local rise = (style == "round" and H / 2 or min(W / 2, H * 0.6)) - inset
  local points = style == "arched" and { { -r, inset }, { r, inset } } or {}
  for angle = 0, style == "round" and 354 or 180, low and 30 or 6 do points[#points + 1] = { r * cos(angle), H - inset - rise + rise * sin(angle) } end
  return points
end
extrude(outline(0), D - 0.001, { 0, 0, 0 }, main(brass, iron, oak), { plane = "front", round = 0.004 })
extrude(outline(0.02), 0.002, { 0, 0.001 - D / 2, 0 }, finish("chrome", nil, { roughness = 0, name = "Mirror" }), { plane = "front", round = 0 })
