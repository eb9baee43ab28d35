--[[
about = "A globe on a stand, with invented continents."
words = "classroom world map study"
size = [0.3, 0.28, 0.41]
proportional = true
mount = "surface"
]]
lathe({ { 0, 0 }, { 0.09, 0 }, { 0.08, 0.015 }, { 0.02, 0.035 }, { 0.012, 0.095 } }, { 0, 0, 0 }, walnut, { curved = true })
group({ 0, 0, 0.25 }, { ry = -23 }, function()
  ball(0.276, { 0, 0, 0 }, main(glaze("#3f7896"), glaze("#22343f")))
  for n = 1, low and 0 or 9 do
    local size, a, b = random(17, 28), random(0, 360), random(0, 360)
    local lift = 0.139 + n * 0.0001
    sheet(30, 4, function(u, v)
      local reach = v * size * (1 + 0.3 * sin(720 * u + a) + 0.18 * sin(1800 * u + b))
      return { lift * sin(reach) * cos(-360 * u), lift * sin(reach) * sin(-360 * u), lift * cos(reach) }
    end, pick({ ochre, sage, cream }), { rx = 25 + n * 12, rz = n * 137.5 + random(-12, 12) })
  end
  local bow = {}
  for n, point in ipairs(arc(0, 0, 0.155, -90, 90)) do bow[n] = { point[1], 0, point[2] } end
  tube(bow, 0.006, brass)
  tube({ { 0, 0, -0.165 }, { 0, 0, 0.168 } }, 0.004, brass)
end)
