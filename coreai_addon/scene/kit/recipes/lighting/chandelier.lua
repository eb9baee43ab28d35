--[[
about = "A many-armed lamp that hangs from the ceiling, and gives light."
words = "light dining candles"
size = [0.8, 0.8, 0.85]
min = [0.45, 0.45, 0.5]
max = [2.5, 2.5, 4]
styles = ["candles", "globes"]
mount = "ceiling"
lamp = true
fields.arms = { default = 8, min = 3, max = 24 }
]]
local metal, r = main(brass, iron), W / 2
group({ 0, 0, 0 }, { scale = { 1, D / W, 1 } }, function()
  lathe({ { 0, 0 }, { 0.02, 0.025 }, { 0.01, 0.05 }, { 0.05, 0.1 }, { 0.016, 0.17 }, { 0.028, 0.26 }, { 0.008, 0.36 } }, { 0, 0, 0 }, metal, { curved = true })
  for _, _, angle, n in around(fields.arms, 1) do
    group({ 0, 0, 0 }, { rz = angle }, function()
      if style == "globes" then
        local z = n % 2 == 0 and 0.26 or 0.07
        tube({ { 0, 0, 0.11 }, { r - 0.1, 0, z } }, 0.006, metal)
        return ball(0.12, { r - 0.06, 0, z }, shade())
      end
      local x = r - 0.04
      tube({ { 0.02, 0, 0.12 }, { x * 0.3, 0, 0.15 }, { x * 0.65, 0, 0.04 }, { x * 0.95, 0, 0.07 }, { x, 0, 0.16 } }, 0.0055, metal, { curved = true })
      cylinder(0.012, 0.016, { x, 0, 0.155 }, metal, { top = 0.04, round = 0 })
      cylinder(0.011, 0.1, { x, 0, 0.17 }, cream, { round = 0 })
      blob({ 0.03, 0.03, 0.06 }, { x, 0, 0.268 }, shade())
    end)
  end
end)
tube({ { 0, 0, 0.34 }, { 0, 0, H - 0.01 } }, 0.007, metal)
cylinder(0.02, 0.04, { 0, 0, H - 0.04 }, metal, { top = 0.065 })
for side in sides() do light({ side * r / 2, 0, 0.32 }, 25, { radius = 0.06 }) end
