--[[
about = "A stand for coats and hats."
aliases = ["coat_stand"]
words = "hall entrance hooks"
size = [0.5, 0.5, 1.8]
]]
local wood = main(walnut, oak, iron)
lathe({ { 0, 0.22 }, { 0.028, 0.24 }, { 0.02, 0.6 }, { 0.02, H - 0.08 }, { 0.012, H - 0.06 }, { 0.03, H - 0.03 }, { 0, H } }, { 0, 0, 0 }, wood, { bend = 0.02 })
for x, y in around(4, 1, 0) do
  local function out(share, z) return { x * share * (W / 2 - 0.012), y * share * (D / 2 - 0.012), z } end
  tube({ out(0.08, 0.55), out(0.25, 0.25), out(0.75, 0.12), out(1, 0.004) }, 0.013, wood, { curved = true })
  tube({ out(0.08, H - 0.45), out(0.25, H - 0.25), out(0.7, H - 0.19), out(0.9, H - 0.07) }, 0.01, wood, { curved = true })
  ball(0.034, out(0.9, H - 0.065), wood)
  tube({ out(0.05, H - 0.52), out(0.35, H - 0.57), out(0.5, H - 0.5) }, 0.006, brass, { curved = true })
end
