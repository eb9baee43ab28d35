--[[
about = "A wooden crate."
words = "box storage warehouse cargo dungeon"
size = [0.7, 0.7, 0.7]
min = [0.25, 0.25, 0.25]
max = [4, 4, 4]
]]
local wood = main(oak, weathered)
for z, board in cells(low and 1 or fitting(H, 0.12), H - 0.02) do box({ W - 0.04, D - 0.04, board - 0.003 }, { 0, 0, z + (H - board) / 2 }, wood) end
for y, board in cells(low and 1 or fitting(D, 0.12), D - 0.04) do box({ W - 0.04, board - 0.003, 0.02 }, { 0, y, H - 0.02 }, wood) end
for quarter = 0, 3 do
  local wide, out = quarter % 2 == 0 and W or D - 0.04, (quarter % 2 == 0 and D or W) / 2 - 0.01
  group({ 0, 0, 0 }, { rz = quarter * 90 }, function()
    frame({ wide, 0.02, H }, 0.07, { 0, -out, 0 }, wood)
    local x = wide / 2 - 0.07
    extrude({ { -x, 0.07 }, { 0.05 - x, 0.07 }, { x, H - 0.12 }, { x, H - 0.07 }, { x - 0.05, H - 0.07 }, { -x, 0.12 } }, 0.016, { 0, -out, 0 }, wood, { plane = "front" })
  end)
end
surface({ W, D }, { 0, 0, H })
