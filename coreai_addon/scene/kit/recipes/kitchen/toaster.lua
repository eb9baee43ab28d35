--[[
about = "A toaster with two slices in it."
words = "appliance breakfast"
size = [0.3, 0.18, 0.22]
proportional = true
mount = "surface"
]]
box({ 0.27, 0.16, 0.02 }, { 0, 0, 0 }, iron, { round = 0.008 })
box({ 0.28, 0.17, 0.17 }, { 0, 0, 0.012 }, main(chrome, glaze("#9cc4b4"), china), { round = 0.04 })
for side in sides() do
  box({ 0.16, 0.028, 0.004 }, { 0, side * 0.026, 0.18 }, iron)
  box({ 0.11, 0.014, 0.06 }, { 0, side * 0.026, 0.16 }, finish("sand", "#c98f4a"), { round = 0.006 })
end
box({ 0.03, 0.035, 0.012 }, { 0.145, 0, 0.12 }, iron)
disc(0.018, 0.012, { 0.06, -0.083, 0.07 }, iron)
