--[[
about = "A broad-leaved tree."
words = "forest park garden oak birch cherry blossom autumn outdoor nature"
size = [5.5, 5.5, 7]
styles = ["oak", "birch", "blossom", "autumn"]
sizes.birch = [3.6, 3.6, 8]
sizes.blossom = [4.6, 4.6, 4.8]
proportional = true
]]
local tint = ({ oak = "#446c2a", birch = "#6a8c35", blossom = "#e9a9bd", autumn = "#b8601c" })[style]
local crown = main(style == "blossom" and finish("plaster", tint) or finish("leaf", tint))
local wood = style == "birch" and finish("bark", "#cfcabd") or bark
local girth, fork, lean = W * (style == "birch" and 0.036 or 0.046), H * 0.28, random(-0.03, 0.03) * W
local function trunk(t) return { lean * sin(t * 200), lean * sin(t * 310) * 0.6, t * H * 0.8, girth * (1 - 0.85 * t) } end
tube({ { 0, 0, 0, girth * 1.5 }, { 0, 0, H * 0.03, girth * 1.1 }, trunk(0.2), trunk(0.45), trunk(0.7), trunk(1) }, girth, wood, { curved = true })
local count = low and 8 or 22
for n = 1, count do
  -- The clumps spiral up a dome.
  local up, angle = (n - 0.5) / count, n * 137.5 + random(-20, 20)
  local size = W * random(0.3, 0.4) * (low and 1.45 or 1)
  local out = (W - size) / 2 * sqrt(1 - (1.25 * up - 0.25) ^ 2) * random(0.85, 1.05)
  local tall = size * (style == "birch" and 1.25 or 0.78)
  local at = { out * cos(angle), out * sin(angle), fork + (H - fork - tall) * up }
  local from = trunk(0.26 + up * 0.6)
  tube({ { from[1], from[2], from[3] }, { at[1] * 0.55, at[2] * 0.55, (from[3] + at[3]) / 2 + tall * 0.12 }, { at[1], at[2], at[3] + tall / 2 } },
    from[4] * 0.5, wood, { tip = girth * 0.07, curved = true, sides = low and 4 or 6 })
  leaves({ size, size, tall }, at, crown, { count = 270, length = H * 0.04 })
end
