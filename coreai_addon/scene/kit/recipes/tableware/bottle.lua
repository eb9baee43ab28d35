--[[
about = "A wine bottle with a label."
aliases = ["wine_bottle"]
words = "drink bar dining"
size = [0.076, 0.076, 0.3]
proportional = true
mount = "surface"
]]
lathe({ { 0, 0 }, { 0.0375, 0 }, { 0.0375, 0.195 }, { 0.014, 0.23 }, { 0.013, 0.29 }, { 0, 0.29 } }, { 0, 0, 0 },
  main(glaze("#12301a"), glaze("#3a1c08"), glaze("#7d8f3c")), { bend = 0.014, sides = 24 })
cylinder(0.015, 0.052, { 0, 0, 0.248 }, seed % 2 == 0 and rust or brass, { round = 0.001 })
lathe({ { 0.038, 0.05 }, { 0.038, 0.145 } }, { 0, 0, 0 }, cream, { sides = 24 })
lathe({ { 0.0383, 0.07 }, { 0.0383, 0.085 } }, { 0, 0, 0 }, rust, { sides = 24 })
