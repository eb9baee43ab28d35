--[[
about = "A post that keeps cars out."
words = "street pavement"
size = [0.2, 0.2, 0.95]
proportional = true
]]
lathe({ { 0, 0 }, { 0.1, 0 }, { 0.1, 0.1 }, { 0.075, 0.14 }, { 0.06, 0.72 }, { 0.085, 0.75 }, { 0.04, 0.8 }, { 0.04, 0.83 } }, { 0, 0, 0 }, main(iron, forest), { bend = 0.012 })
ball(0.14, { 0, 0, 0.88 }, main(iron, forest))
cylinder(0.066, 0.04, { 0, 0, 0.63 }, brass)
