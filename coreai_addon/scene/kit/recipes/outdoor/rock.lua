--[[
about = "A boulder, or a cluster of stones. Each seed gives another."
aliases = ["boulder", "stone"]
words = "nature cliff landscape"
size = [1.4, 1.1, 0.85]
styles = ["angular", "smooth", "cluster"]
proportional = true
]]
local stone = main(finish("stone"))
local function rock(share, x, y)
  blob({ W * share, D * share, H * share }, { x * W, y * D, 0 }, stone, style == "smooth" and { rough = 0.1, sunk = 0.35 } or { cuts = 22, rough = 0.03, sunk = 0.35 })
end
if style ~= "cluster" then return rock(1, 0, 0) end
blob({ W * 0.55, D * 0.6, H }, { 0, D * 0.1, 0 }, stone, { cuts = 22, rough = 0.03, sunk = 0.35 })
for x, y in around(5, 0.34, random(0, 72)) do rock(random(0.2, 0.42), x, y) end
