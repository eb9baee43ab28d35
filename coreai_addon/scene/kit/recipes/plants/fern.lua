--[[
about = "A woodland fern."
aliases = ["bracken"]
words = "forest undergrowth outdoor nature"
size = [1.4, 1.4, 0.55]
proportional = true
]]
local green, count = main(finish("leaf", "#4f7f2e")), low and 7 or 13
for n = 1, count do
  local share = n / count
  frond({ 0, 0, 0 }, n * 137.5, W * (0.18 + 0.3 * share), H * (1.05 - 0.4 * share), W * 0.085, green, H * 0.25 * share)
end
