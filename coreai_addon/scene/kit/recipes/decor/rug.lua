--[[
about = "A woven rug."
aliases = ["carpet", "mat"]
words = "floor living bedroom"
size = [2.4, 1.7, 0.012]
min = [0.4, 0.4, 0.004]
max = [12, 12, 0.05]
styles = ["striped", "diamond", "round"]
sizes.round = [1.8, 1.8, 0.012]
]]
local ground = main(fabric("#cfc2aa"), fabric("#a8674a"), fabric("#55657a"))
local thread, border = seed % 3 == 0 and fabric("#7d6c58") or linen, seed % 3 == 0 and fabric("#a89478") or fabric("#3c3a3c")
local function woven(outline, look, level) extrude(outline, H * 0.4, { 0, 0, H * (0.6 - 0.04 * level) }, look, { round = 0 }) end
if style == "round" then
  cylinder(1, H * 0.8, { 0, 0, H * 0.05 }, border, { round = 0, sides = 48, scale = { W * 0.495, D * 0.495, 1 } })
  local bands = low and 3 or 22
  for n = 1, bands do
    local outer, inner = 1 - (n - 1) / bands, 1 - n / bands
    lathe({ { outer, 0 }, { outer - 0.004, H }, { inner + 0.004, H }, { inner + 0.002, 0 }, { outer, 0 } }, { 0, 0, 0 }, (n == 3 or n == 5) and thread or n % 2 == 1 and border or ground,
      { sides = 48, scale = { W / 2, D / 2, 1 } })
  end
  return surface({ W * 0.7, D * 0.7 }, { 0, 0, H })
end
local x, y = W / 2 - 0.09, D / 2 - 0.09
box({ W, D, H * 0.88 }, { 0, 0, 0 }, border)
woven({ { -x, -y }, { x, -y }, { x, y }, { -x, y } }, ground, 2)
if style == "striped" then
  for at in cells(fitting(D, 0.18), 2 * y) do woven({ { -x, at - 0.007 }, { x, at - 0.007 }, { x, at + 0.007 }, { -x, at + 0.007 } }, thread, 0) end
else
  for across, wide, column in cells(min(8, fitting(W, 0.4)), 2 * x) do
    for along, deep, row in cells(min(6, fitting(D, 0.5)), 2 * y) do
      for level, share in ipairs({ 0.22, 0.48 }) do
        local a, b = wide * share, deep * share
        woven({ { across - a, along }, { across, along - b }, { across + a, along }, { across, along + b } },
          level == 2 and ((column + row) % 2 == 0 and thread or textiles[(seed + 5) % 5 + 1]) or ground, level - 1)
      end
    end
  end
end
surface({ W, D }, { 0, 0, H })
