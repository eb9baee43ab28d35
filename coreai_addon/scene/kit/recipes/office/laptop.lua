--[[
about = "An open laptop."
aliases = ["notebook"]
words = "computer screen"
size = [0.32, 0.28, 0.22]
proportional = true
mount = "surface"
]]
local case = main(steel, charcoal)
box({ 0.32, 0.22, 0.012 }, { 0, 0, 0 }, case, { round = 0.005 })
keys(0.28, 0.1, { 0, 0.04, 0.0105 }, iron)
box({ 0.11, 0.07, 0.001 }, { 0, -0.062, 0.0115 }, paint("#a9abae"), { round = 0 })
group({ 0, 0.107, 0.01 }, { rx = -16 }, function()
  box({ 0.32, 0.006, 0.215 }, { 0, 0, 0 }, case)
  box({ 0.308, 0.001, 0.195 }, { 0, -0.003, 0.014 }, screen, { round = 0 })
end)
