--[[
about = "A casserole with a lid, or a frying pan."
aliases = ["pot", "saucepan"]
words = "pan cookware"
size = [0.31, 0.24, 0.16]
styles = ["casserole", "pan"]
sizes.pan = [0.46, 0.26, 0.06]
proportional = true
mount = "surface"
]]
if style == "pan" then
  lathe({ { 0, 0 }, { 0.105, 0 }, { 0.13, 0.042 }, { 0.125, 0.042 }, { 0.102, 0.005 }, { 0, 0.005 } }, { 0, 0, 0 }, main(iron, finish("copper")), { bend = 0.008 })
  tube({ { 0.122, 0, 0.032 }, { 0.19, 0, 0.04 } }, 0.007, steel)
  return tube({ { 0.18, 0, 0.039 }, { 0.33, 0, 0.05 } }, 0.011, walnut)
end
local body = main(glaze("#c8562a"), steel, glaze("#2f4d6b"))
lathe({ { 0, 0 }, { 0.11, 0 }, { 0.116, 0.105 }, { 0, 0.105 } }, { 0, 0, 0 }, body, { bend = 0.015 })
lathe({ { 0, 0.104 }, { 0.12, 0.104 }, { 0.12, 0.114 }, { 0.08, 0.13 }, { 0, 0.136 } }, { 0, 0, 0 }, body, { bend = 0.006 })
cylinder(0.01, 0.025, { 0, 0, 0.135 }, steel, { top = 0.023 })
for s in sides() do
  tube({ { s * 0.105, -0.04, 0.088 }, { s * 0.149, -0.035, 0.09 }, { s * 0.149, 0.035, 0.09 }, { s * 0.105, 0.04, 0.088 } }, 0.007, body, { bend = 0.02 })
end
