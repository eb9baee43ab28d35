--[[
about = "A house seen from outside, with a door, windows, a roof and a chimney. A taller one has more storeys."
aliases = ["cottage", "home"]
words = "village town cabin hut outdoor"
size = [9, 7.4, 6.6]
min = [4, 4, 4.4]
max = [30, 18, 20]
styles = ["cottage", "brick", "cabin", "modern"]
sizes.brick = [9, 8, 9.3]
sizes.cabin = [6.5, 5.8, 5.5]
sizes.modern = [11, 8, 6.4]
clearance = 1.5
fields.lit = { default = false, about = "Its windows glow." }
]]
local modern, cabin = style == "modern", style == "cabin"
local wall = style == "brick" and main(finish("brick"), finish("brick", "#b89a72")) or cabin and main(finish("wood", "#8a6240"))
  or main(finish("plaster", "#ece4d2"), finish("plaster", "#dcb982"), finish("plaster", "#b9c8cc"))
local pane = fields.lit and finish("glow", "#ffc27a", { glow = 2 }) or finish("plastic", "#26343f", { roughness = 0.05, name = "Window Pane" })
local trim, accent, stone = modern and iron or white, ({ forest, navy, rust })[seed % 3 + 1], finish("masonry", nil, { size = 0.5 })
local storeys = max(1, floor((H - (modern and 0 or 2)) / 2.9))
local eaves = modern and H - 0.3 or min(storeys * 2.9 + 0.1, H - 1.6)
local wide, deep, level = W - 0.7, D - 1.1, (eaves - 0.25) / storeys

local function window(x, z, width, height)
  box({ width, 0.04, height }, { x, -0.01, z }, pane, { round = 0 })
  frame({ width + 0.1, 0.14, height + 0.1 }, 0.07, { x, -0.02, z - 0.05 }, trim)
  if low then return end
  box({ 0.04, 0.08, height }, { x, -0.02, z }, trim, { round = 0 })
  if modern then return end
  box({ width, 0.07, 0.035 }, { x, -0.02, z + height * 0.55 }, trim, { round = 0 })
  box({ width + 0.24, 0.2, 0.06 }, { x, -0.06, z - 0.11 }, trim, { round = 0 })
  if style == "brick" then return box({ width + 0.3, 0.06, 0.2 }, { x, -0.01, z + height + 0.05 }, cream, { round = 0 }) end
  for side in sides() do box({ width * 0.42, 0.05, height + 0.06 }, { x + side * (width * 0.71 + 0.06), -0.03, z - 0.03 }, accent, { round = 0 }) end
end

local function entrance(x)
  box({ 1, 0.06, 2.05 }, { x, -0.02, 0.25 }, modern and oak or accent)
  frame({ 1.2, 0.14, 2.25 }, 0.1, { x, -0.02, 0.15 }, trim)
  box({ 0.55, 0.02, 0.5 }, { x, -0.05, 1.55 }, pane, { round = 0 })
  ball(0.07, { x + 0.38, -0.08, 1.25 }, brass)
  for n = 1, 2 do box({ 1.9 - n * 0.2, 1 - n * 0.25, n * 0.125 }, { x, n * 0.125 - 0.5, 0 }, finish("concrete")) end
  if modern then return box({ 2, 0.75, 0.1 }, { x, -0.375, 2.5 }, iron) end
  if eaves > 3.4 then extrude({ { -0.9, 0 }, { 0.9, 0 }, { 0.9, 0.08 }, { 0, 0.5 }, { -0.9, 0.08 } }, 0.6, { x, -0.3, 2.42 }, trim, { plane = "front" }) end
end

group({ 0, 0.2, 0 }, {}, function()
  box({ wide + 0.1, deep + 0.1, 0.25 }, { 0, 0, 0 }, stone, { round = 0.01 })
  box({ wide, deep, eaves - 0.2 }, { 0, 0, 0.2 }, wall)
  for quarter = 0, 3 do
    local long, out = quarter % 2 == 0 and wide or deep, (quarter % 2 == 0 and deep or wide) / 2
    group({ out * sin(quarter * 90), -out * cos(quarter * 90), 0 }, { rz = quarter * 90 }, function()
      local bays = fitting(long, modern and 3.6 or 2.7)
      for z in cells(cabin and not low and fitting(eaves, 0.24) or 0, eaves - 0.25) do
        cylinder(0.135, long + 0.5, { -long / 2 - 0.25, 0.115, z + eaves / 2 + 0.06 + quarter % 2 * 0.06 }, wall, { ry = 90, sides = 10, round = 0 })
      end
      if modern and quarter == 0 then box({ long / bays, 0.03, eaves - 0.25 }, { long * (((bays + 1) // 2 - 0.5) / bays - 0.5), 0, 0.25 }, finish("planks", "#9a6c42")) end
      for x, bay, n in cells(bays, long) do
        for storey = 0, storeys - 1 do
          local z = 0.25 + storey * level
          if quarter == 0 and storey == 0 and n == (bays + 1) // 2 then entrance(x)
          elseif modern then
            local sill = quarter % 2 == 0 and (storey == 0 and 0.1 or 0.8) or 1.4
            window(x, z + sill, bay * (quarter % 2 == 0 and 0.8 or 0.55), level - 0.55 - sill)
          else window(x, z + 0.85, 0.95, min(1.35, level - 1.3)) end
        end
      end
    end)
  end
  if modern then return box({ W, deep + 0.7, 0.3 }, { 0, 0, eaves }, charcoal, { round = 0.01 }) end
  local tiles = finish("shingles", (style == "cottage") == (seed % 2 == 0) and "#96503a" or "#4b5058")
  roof(W, deep + 0.7, H - eaves - 0.65, { 0, 0, eaves - 0.1 }, tiles, wall, style == "brick")
  box({ 0.7, 0.55, H - eaves - 0.3 }, { wide * 0.25, deep * 0.1, eaves }, cabin and stone or finish("brick"))
  box({ 0.82, 0.67, 0.08 }, { wide * 0.25, deep * 0.1, H - 0.32 }, finish("concrete"))
  for side in sides() do cylinder(0.1, 0.25, { wide * 0.25 + side * 0.17, deep * 0.1, H - 0.25 }, terracotta, { top = 0.08 }) end
end)
