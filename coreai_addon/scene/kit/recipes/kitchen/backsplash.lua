--[[
about = "Glazed tiles for the wall behind a worktop."
aliases = ["splashback"]
words = "tiles metro"
size = [1.2, 0.015, 0.53]
min = [0.08, 0.008, 0.05]
max = [4, 0.03, 1.5]
mount = "wall"
elevation = 0.92
]]
local look = main(glaze("#eef0ec", "White Tile"), glaze("#e9e2d2", "Cream Tile"))
box({ W, D * 0.8, H }, { 0, D * 0.1, 0 }, finish("plaster", "#b5b0a6", { name = "Grout" }), { round = 0 })
if low then return box({ W, D / 2, H }, { 0, -D / 4, 0 }, look, { round = 0 }) end
local count, points, faces = fitting(W, 0.2), {}, {}
for z, tall, row in cells(fitting(H, 0.088), H) do
  for n = 0, count - row % 2 do
    local from = (n - (1 - row % 2) / 2) * W / count - W / 2
    local left, right, first = max(from, -W / 2), min(from + W / count, W / 2), #points
    for _, edge in ipairs({ { 0.0015, -D * 0.3 }, { 0.006, -D / 2 } }) do
      local x, y = (right - left) / 2 - edge[1], tall / 2 - edge[1]
      for _, corner in ipairs({ { -x, -y }, { x, -y }, { x, y }, { -x, y } }) do
        points[#points + 1] = { (left + right) / 2 + corner[1], edge[2], H / 2 + z + corner[2] }
      end
    end
    faces[#faces + 1] = { first + 5, first + 6, first + 7, first + 8 }
    for side = 1, 4 do faces[#faces + 1] = { first + side, first + side % 4 + 1, first + side % 4 + 5, first + side + 4 } end
  end
end
mesh(points, faces, look, { flat = true })
