--[[
about = "A lamp for a table or a bedside, which gives light."
aliases = ["lamp", "bedside_lamp"]
words = "light"
size = [0.3, 0.3, 0.48]
styles = ["ceramic", "globe"]
sizes.globe = [0.22, 0.22, 0.36]
proportional = true
mount = "surface"
lamp = true
]]
if style == "globe" then
  lathe({ { 0, 0 }, { 0.075, 0 }, { 0.075, 0.012 }, { 0.012, 0.025 }, { 0.012, 0.125 }, { 0.04, 0.15 }, { 0, 0.15 } }, { 0, 0, 0 }, main(brass, iron), { bend = 0.008 })
  ball(0.22, { 0, 0, 0.25 }, shade())
  return light({ 0, 0, 0.25 }, 12)
end
lathe({ { 0, 0 }, { 0.05, 0 }, { 0.088, random(0.07, 0.13) }, { 0.06, 0.2 }, { 0.022, 0.245 }, { 0, 0.25 } }, { 0, 0, 0 },
  main(glaze("#41695f"), china, terracotta, glaze("#2f4058")), { curved = true, ribs = 14 })
cylinder(0.01, 0.05, { 0, 0, 0.24 }, brass)
lampshade(0.15, 0.1, 0.2, { 0, 0, 0.28 }, 12)
