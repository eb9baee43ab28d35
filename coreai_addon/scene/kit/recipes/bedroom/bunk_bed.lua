--[[
about = "Two beds, one over the other, with a ladder."
words = "children kids dormitory"
size = [1.05, 2.05, 1.7]
min = [0.85, 1.6, 1.5]
max = [1.6, 2.4, 2.2]
clearance = 0.5
]]
local wood, inner = main(birch, white, navy), W - 0.04
group({ -0.02, 0, 0 }, {}, function()
  for x, y in corners(inner / 2 - 0.03, D / 2 - 0.03) do box({ 0.06, 0.06, H }, { x, y, 0 }, wood, { round = 0.008 }) end
  for _, z in ipairs({ 0.16, H - 0.56 }) do
    box({ inner - 0.02, D - 0.02, 0.12 }, { 0, 0, z }, wood)
    bedding(inner - 0.06, D - 0.14, { 0, 0, z + 0.04 })
    for y, up in corners(D / 2 - 0.03, 0.08) do box({ inner - 0.1, 0.025, 0.08 }, { 0, y, z + 0.36 + up }, wood) end
  end
  box({ 0.025, D - 0.1, 0.08 }, { 0.02 - inner / 2, 0, H - 0.12 }, wood)
  box({ 0.025, D - 0.6, 0.08 }, { inner / 2 - 0.02, 0.25, H - 0.12 }, wood)
end)
for side in sides() do box({ 0.045, 0.04, H - 0.02 }, { W / 2 - 0.023, 0.33 - D / 2 + side * 0.22, 0 }, wood) end
for z in cells(4, H - 0.5) do box({ 0.04, 0.42, 0.03 }, { W / 2 - 0.023, 0.33 - D / 2, z + H / 2 - 0.15 }, wood) end
