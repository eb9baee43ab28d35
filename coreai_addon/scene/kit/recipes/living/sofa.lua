--[[
about = "An upholstered sofa with loose cushions."
aliases = ["couch", "settee"]
words = "seating lounge loveseat"
size = [2.2, 0.92, 0.84]
min = [1.1, 0.75, 0.7]
max = [6, 1.3, 1.15]
styles = ["modern", "classic", "wooden"]
clearance = 0.4
fields.seats = { default = 0, max = 8, about = "0 is as many as fit." }
fields.pillows = { default = true }
]]
local cover = main(linen, wool, textiles[3], tan, textiles[4])
seating(cover, fields.seats)
if fields.pillows then
  for side in sides() do
    local cloth = textiles[(seed + 1 + side) % #textiles + 1]
    pillow({ 0.44, 0.17, min(0.44, H - 0.42) }, { side * (W / 2 - 0.43), D / 2 - 0.5, 0.43 }, cloth, { rx = -22, rz = -side * random(12, 24) })
  end
end
