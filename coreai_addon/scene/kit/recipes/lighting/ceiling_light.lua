--[[
about = "A flat lamp on the ceiling, which gives light."
aliases = ["ceiling_lamp"]
words = "office panel fluorescent bathroom"
size = [0.4, 0.4, 0.11]
min = [0.15, 0.1, 0.04]
styles = ["round", "panel"]
sizes.panel = [1.2, 0.3, 0.07]
mount = "ceiling"
lamp = true
]]
if style == "panel" then
  box({ W, D, H * 0.6 }, { 0, 0, H * 0.4 }, main(white, iron))
  box({ W - 0.04, D - 0.04, H * 0.6 }, { 0, 0, 0 }, shade("#fff4e6"), { round = 0.012 })
  return light({ 0, 0, -0.06 }, 70, { color = "#fff4e6", cone = 175, radius = 0.05 })
end
cylinder(W / 2, H * 0.25, { 0, 0, H * 0.75 }, main(brass, white, iron), { scale = { 1, D / W, 1 } })
lathe(arc(0, 0, 1, -90, 0), { 0, 0, H * 0.76 }, shade(), { sides = 40, scale = { W / 2 - 0.012, D / 2 - 0.012, H * 0.76 } })
light({ 0, 0, -0.06 }, 55, { cone = 180, radius = 0.05 })
