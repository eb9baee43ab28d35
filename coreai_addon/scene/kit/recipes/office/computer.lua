--[[
about = "A monitor with a keyboard and a mouse."
aliases = ["monitor", "pc", "desktop"]
words = "screen keyboard"
size = [0.6, 0.42, 0.48]
proportional = true
mount = "surface"
]]
local case = main(steel, iron, white)
box({ 0.22, 0.17, 0.008 }, { 0, 0.12, 0 }, case)
box({ 0.08, 0.014, 0.3 }, { 0, 0.185, 0.004 }, case, { rx = 8 })
box({ 0.6, 0.02, 0.36 }, { 0, 0.135, 0.12 }, case, { round = 0.006 })
box({ 0.588, 0.003, 0.33 }, { 0, 0.125, 0.144 }, screen, { round = 0 })
box({ 0.4, 0.125, 0.012 }, { -0.06, -0.15, 0 }, case)
keys(0.385, 0.112, { -0.06, -0.15, 0.011 }, white)
blob({ 0.06, 0.105, 0.03 }, { 0.23, -0.15, 0 }, white, { rz = 10 })
