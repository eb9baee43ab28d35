--[[
about = "A waste-paper basket, or a pedal bin."
aliases = ["bin", "wastebasket"]
words = "trash rubbish garbage kitchen"
size = [0.28, 0.28, 0.33]
styles = ["basket", "pedal"]
sizes.pedal = [0.3, 0.34, 0.5]
proportional = true
]]
if style == "pedal" then
  local body = main(steel, white, sage)
  cylinder(0.15, 0.03, { 0, 0, 0 }, iron)
  cylinder(0.146, 0.42, { 0, 0, 0.03 }, body)
  cylinder(0.15, 0.012, { 0, 0, 0.445 }, iron)
  lathe({ { 0.148, 0 }, { 0.12, 0.025 }, { 0, 0.043 } }, { 0, 0, 0.457 }, body, { curved = true })
  return box({ 0.08, 0.06, 0.01 }, { 0, -0.16, 0.015 }, steel, { rx = -10 })
end
local body = main(charcoal, oak, white)
lathe({ { 0, 0 }, { 0.105, 0 }, { 0.136, 0.325 }, { 0.131, 0.325 }, { 0.101, 0.01 }, { 0, 0.01 } }, { 0, 0, 0 }, body, { ribs = 30, rib_depth = 0.03 })
ring(0.134, 0.012, { 0, 0, 0.324 }, body)
for x, y, _, n in around(3, 0.055) do blob({ 0.11, 0.11, 0.26 + n * 0.015 }, { x * 0.7, y * 0.7, 0.01 }, white, { cuts = 20, rough = 0.1 }) end
