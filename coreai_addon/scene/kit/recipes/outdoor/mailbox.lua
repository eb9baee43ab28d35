--[[
about = "A letter box on a post, or a pillar box."
aliases = ["post_box", "letterbox"]
words = "street house"
size = [0.21, 0.5, 1.3]
styles = ["post", "pillar"]
sizes.pillar = [0.56, 0.56, 1.45]
proportional = true
]]
if style == "pillar" then
  local look = main(paint("#b02a20"), forest)
  cylinder(0.26, 0.25, { 0, 0, 0 }, iron, { round = 0.02 })
  lathe({ { 0.235, 0.25 }, { 0.235, 1.25 }, { 0.28, 1.29 }, { 0.28, 1.34 }, { 0.2, 1.41 }, { 0, 1.45 } }, { 0, 0, 0 }, look, { bend = 0.02 })
  box({ 0.22, 0.06, 0.04 }, { 0, -0.208, 1.12 }, iron)
  box({ 0.26, 0.08, 0.018 }, { 0, -0.225, 1.165 }, look)
  return box({ 0.15, 0.03, 0.2 }, { 0, -0.225, 0.78 }, white)
end
box({ 0.09, 0.09, 1.02 }, { 0, 0.1, 0 }, weathered)
box({ 0.14, 0.44, 0.03 }, { 0, 0, 1 }, weathered)
tube({ { 0, 0.08, 0.72 }, { 0, -0.16, 1 } }, 0.03, weathered, { sides = 4 })
extrude(arc(0, 0.12, 0.1, 0, 180, { { -0.1, 0 }, { 0.1, 0 } }), 0.47, { 0, 0, 1.03 }, main(navy, steel, iron), { plane = "front", round = 0.008 })
knob({ 0, -0.235, 1.2 }, steel)
extrude({ { 0, 0 }, { 0.015, 0 }, { 0.015, 0.13 }, { 0.09, 0.13 }, { 0.09, 0.19 }, { 0, 0.19 } }, 0.006, { 0.105, -0.12, 1.11 }, paint("#b02a20"), { plane = "side" })
