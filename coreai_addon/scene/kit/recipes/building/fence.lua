--[[
about = "A length of fence with its posts."
aliases = ["railing"]
words = "garden boundary outdoor farm"
size = [2.4, 0.1, 1.05]
min = [0.5, 0.07, 0.5]
max = [30, 0.25, 2.6]
styles = ["picket", "rail", "iron", "boards"]
sizes.iron = [2.4, 0.08, 1.4]
sizes.boards = [2.4, 0.1, 1.8]
]]
local look = style == "iron" and main(iron) or style == "picket" and main(white, weathered) or main(weathered, charcoal)
local bays = fitting(W, 2.2)
for n = 0, bays do
  loft({ { D, D, 0 }, { D, D, H - 0.05 }, { 0.01, 0.01, H } }, { (W - D) * (n / bays - 0.5), 0, 0 }, look)
end
for z in cells(style == "rail" and 3 or 2, H * (style == "rail" and 0.84 or 1.05)) do
  box({ W - D, 0.03, style == "iron" and 0.025 or style == "rail" and 0.11 or 0.07 }, { 0, 0.005, H * 0.44 + z }, look)
end
if style == "rail" then return end
for middle, bay in cells(bays, W - D) do
  for at, pitch in cells(fitting(bay - D, style == "boards" and 0.14 or 0.125), bay - D) do
    local x, half, top = middle + at, style == "boards" and pitch / 2 - 0.003 or 0.037, H - 0.07
    if style == "iron" then
      lathe({ { 0.008, 0.06 }, { 0.008, top - 0.1 }, { 0.02, top - 0.08 }, { 0, top } }, { x, 0.005, 0 }, look, { sides = 6 })
    else
      extrude({ { -half, 0.05 }, { half, 0.05 }, { half, top - half * 0.8 }, { 0, style == "boards" and top - half * 0.5 or top }, { -half, top - half * 0.8 } },
        0.018, { x, -0.019, 0 }, look, { plane = "front", round = 0 })
    end
  end
end
