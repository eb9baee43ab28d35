--[[
about = "A wine glass, or a tumbler."
aliases = ["glass", "drinking_glass"]
words = "dining drink bar"
size = [0.082, 0.082, 0.2]
styles = ["stem", "tumbler"]
sizes.tumbler = [0.076, 0.076, 0.11]
proportional = true
mount = "surface"
]]
if style == "tumbler" then
  return lathe({ { 0, 0 }, { 0.03, 0 }, { 0.038, 0.11 }, { 0.036, 0.11 }, { 0.028, 0.012 }, { 0, 0.012 } }, { 0, 0, 0 }, main(glass), { bend = 0.002, sides = 28 })
end
lathe({ { 0, 0 }, { 0.035, 0 }, { 0.035, 0.002 }, { 0.004, 0.008 }, { 0.004, 0.085 }, { 0.036, 0.105 }, { 0.043, 0.14 }, { 0.032, 0.2 }, { 0.0305, 0.2 },
  { 0.0415, 0.14 }, { 0.035, 0.106 }, { 0, 0.089 } }, { 0, 0, 0 }, main(glass), { bend = 0.015, sides = 28 })
lathe({ { 0, 0.091 }, { 0.033, 0.107 }, { 0.039, 0.132 }, { 0, 0.132 } }, { 0, 0, 0 }, glaze("#4a0a14", "Wine"), { sides = 28 })
