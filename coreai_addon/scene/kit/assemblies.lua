-- Larger parts that several shipped recipes share. As in library.lua, a comment must have a line to itself.

-- A shade with its bulb and light, on a stem that ends at `at`.
function lampshade(radius, top, height, at, watts)
  group(at, {}, function()
    lathe({ { radius, 0 }, { top, height } }, { 0, 0, 0 }, shade(), { wall = 0.002 })
    cylinder(0.014, height * 0.25, { 0, 0, 0 }, brass)
    for x, y in around(low and 0 or 3, 1) do
      tube({ { 0, 0, height * 0.1 }, { x * top * 0.5, y * top * 0.5, height * 0.96 }, { x * top, y * top, height * 0.96 } }, 0.0015, brass)
    end
    light({ 0, 0, height * 0.6 }, watts, { radius = height / 8 })
  end)
end

-- A sofa or an armchair that fills W, D and H, in the style "modern", "classic" or "wooden".
function seating(cover, seats)
  local arm = style == "wooden" and 0.06 or style == "classic" and 0.19 or 0.15
  local inner, back, rest = W - 2 * arm, D / 2, min(0.62, H - 0.14)
  if style == "wooden" then
    box({ inner + 0.02, D - 0.12, 0.06 }, { 0, -0.02, 0.24 }, walnut)
    box({ inner + 0.02, 0.03, 0.06 }, { 0, back - 0.03, H - 0.18 }, walnut)
    for x in cells(fitting(inner, 0.14), inner) do tube({ { x, back - 0.1, 0.28 }, { x, back - 0.03, H - 0.16 } }, 0.009, walnut) end
  else
    box({ inner + 0.06, D - 0.05, 0.16 }, { 0, 0.005, 0.14 }, cover, { round = 0.025 })
    box({ W - arm, 0.15, H - 0.24 }, { 0, back - 0.075, 0.14 }, cover, { round = 0.055 })
  end
  for side in sides() do
    local x = side * (W - arm) / 2
    if style == "wooden" then
      box({ arm, D - 0.06, 0.028 }, { x, -0.03, rest - 0.04 }, walnut, { round = 0.012 })
      tube({ { x, 0.03 - back, 0 }, { x, 0.1 - back, rest - 0.03 } }, 0.015, walnut, { tip = 0.023 })
      tube({ { x, back - 0.02, 0, 0.015 }, { x, back - 0.1, 0.3, 0.024 }, { x, back - 0.03, H - 0.12, 0.016 } }, 0.02, walnut, { bend = 0.1 })
      box({ 0.03, D - 0.16, 0.055 }, { x, -0.015, 0.243 }, walnut)
    elseif style == "classic" then
      box({ arm - 0.05, D - 0.04, rest - 0.2 }, { x - side * 0.02, 0, 0.14 }, cover, { round = 0.03 })
      disc(arm / 2, D - 0.03, { x, back - 0.02, rest - 0.06 }, cover, { round = 0.025 })
      for _, y in ipairs({ 0.1 - back, back - 0.1 }) do
        lathe({ { 0, 0 }, { 0.018, 0 }, { 0.024, 0.03 }, { 0.02, 0.05 }, { 0.042, 0.1 }, { 0.03, 0.145 } }, { x - side * 0.02, y, 0 }, walnut, { curved = true })
      end
    else
      cushion({ arm, D - 0.01, rest - 0.14 }, { x, -0.005, 0.14 }, cover, { round = 0.055, puff = 0.008 })
    end
  end
  if style == "modern" then legs(W / 2 - 0.1, back - 0.1, 0.15, 0.027, walnut, 0.015) end
  for x, width in cells(seats > 0 and seats or fitting(inner, 0.66), inner) do
    cushion({ width + 0.004, D - 0.19, 0.19 }, { x, -0.095, 0.275 }, cover, { round = 0.05, puff = 0.025 })
    cushion({ width, 0.21, H - 0.43 }, { x, back - 0.24, 0.425 }, cover, { round = 0.07, puff = 0.035, rx = -11 })
  end
end

-- A mattress with its pillows, duvet and throw. The head is at the back.
function bedding(width, length, at)
  local accent = textiles[seed % #textiles + 1]
  -- A cloth over the mattress from y = `from` to `to`, `lift` above it. It hangs down at the sides, and at the foot.
  local function drape(from, to, lift, hang, cloth)
    local function over(along, edge)
      local past = max(0, abs(along) - edge + 0.07)
      local turn = min(90, math.deg(past / (0.05 + lift)))
      local fall = (0.05 + lift) * (1 - cos(turn)) + max(0, past - (0.05 + lift) * 1.571)
      return (along < 0 and -1 or 1) * (min(abs(along), edge - 0.07) + (0.05 + lift) * sin(turn)), fall
    end
    sheet(36, fitting(to - from, 0.07) + 2, function(u, v)
      local across, along = sin(180 * u - 90) * (width / 2 + hang), from + (to - from) * v
      local x, side_fall = over(across, width / 2 - 0.04)
      local y, foot_fall = over(along, length / 2 - 0.015)
      local wave = 0.004 * (sin(across * 420 + along * 300) + sin(along * 640 - across * 250))
      local fall = max(side_fall, foot_fall)
      local hem = (v == 1 or v == 0 and foot_fall == 0) and 0.012 or 0
      return { x * (1 + side_fall * 0.05 / width * sin(along * 1500)), y, 0.2 + lift + wave - fall - hem }
    end, cloth)
  end
  group(at, {}, function()
    box({ width - 0.14, length - 0.06, 0.2 }, { 0, 0.015, 0 }, cotton, { round = 0.05 })
    drape(-length / 2 - 0.16, length / 2 - 0.6, 0.026, 0.14, cotton)
    drape(length / 2 - 0.85, length / 2 - 0.56, 0.042, 0.13, linen)
    drape(0.14 - length / 2, 0.14 - length * 0.22, 0.04, 0.19, accent)
    for x, room in cells(width > 1.25 and 2 or 1, width - 0.16) do
      pillow({ min(0.7, room), 0.44, 0.17 }, { x, length / 2 - 0.2, 0.22 }, cotton, { rx = 28, rz = random(-4, 4) })
      pillow({ 0.42, 0.14, 0.3 }, { x * 0.85, length / 2 - 0.5, 0.21 }, accent, { rx = -38, rz = random(-8, 8) })
    end
  end)
end

-- The body of a cupboard that fills W, D and H: on a plinth, or else on legs.
-- Gives where its fronts go: their base, their height, and the y of their backs.
function carcass(look, plinth)
  local foot = plinth and 0.08 or min(0.17, H * 0.3)
  if plinth then
    box({ W - 0.01, D - 0.02, foot }, { 0, 0.01, 0 }, look)
    box({ W - 0.04, D - 0.045, H - foot - 0.02 }, { 0, 0.0225, foot }, look)
    box({ W, D - 0.005, 0.028 }, { 0, 0.0025, H - 0.028 }, H < 1.4 and oak or look, { round = 0.008 })
  else
    legs(W / 2 - 0.08, D / 2 - 0.09, foot + 0.005, 0.023, look, 0.025)
    frame({ W, D - 0.02, H - foot }, 0.032, { 0, 0.01, foot }, look)
    box({ W - 0.04, D - 0.05, H - foot - 0.04 }, { 0, 0.02, foot + 0.02 }, look)
  end
  surface({ W - 0.02, D - 0.04 }, { 0, 0.01, H })
  return foot + 0.033, H - foot - 0.066, 0.045 - D / 2
end

-- So that units of one style and seed match.
function kitchen_look() return style == "shaker" and main(sage, navy, cream, forest) or main(white, charcoal, walnut) end

-- Kitchen cupboards for a worktop at `level`. Gives the finish for that, and their own.
function base_units(width, depth, level, at, drawers)
  local look, shaker, y, top = kitchen_look(), style == "shaker", 0.048 - depth / 2, level - 0.04
  local function pull(x, z) if shaker then knob({ x, y - 0.018, z }, brass) else handle(0.16, { x, y - 0.02, z }, iron) end end
  group(at, {}, function()
    box({ width, depth - 0.11, 0.1 }, { 0, 0.055, 0 }, shaker and look or charcoal, { round = 0 })
    -- It is open at the top, for a basin.
    box({ width - 0.02, depth - 0.06, top - 0.32 }, { 0, 0.024, 0.1 }, look, { round = 0 })
    for side in sides() do
      box({ 0.018, depth - 0.048, top - 0.095 }, { side * (width / 2 - 0.009), 0.024, 0.1 }, look, { round = 0 })
      box({ width - 0.036, 0.018, top - 0.095 }, { 0, 0.024 + side * (depth / 2 - 0.033), 0.1 }, look, { round = 0 })
    end
    for x, unit, n in cells(fitting(width, 0.6), width) do
      local lower = top - 0.27
      front(unit, 0.17, { x, y, top - 0.17 }, look, shaker)
      pull(x, top - 0.085)
      local rows = drawers and (n + seed) % 2 == 0 and 2 or 1
      for z, height in cells(rows, lower) do
        front(unit, height, { x, y, 0.1 + (lower - height) / 2 + z }, look, shaker)
        local aside = shaker and rows == 1 and (n % 2 * 2 - 1) * (unit / 2 - 0.035) or 0
        pull(x + aside, 0.1 + lower / 2 + z + (shaker and rows == 2 and 0 or height / 2 - 0.07))
      end
    end
  end)
  return shaker and oak or marble, look
end

-- The keys of a keyboard, lying about `at`.
function keys(width, depth, at, look)
  for y, row in cells(low and 1 or 5, depth) do
    for x, key in cells(low and 1 or 12, width) do
      box({ key - 0.003, row - 0.003, 0.003 }, { at[1] + x, at[2] + y, at[3] }, look, { round = 0 })
    end
  end
end

-- A palm leaf that arches `out` from `at` and `up`, with its tip `fall` lower. Its leaflets are `width` long.
function frond(at, angle, out, up, width, look, fall)
  local function along(t) return out * t ^ 1.5, up * sin(t * 105) - (fall or 0) * t ^ 3 end
  local spine, points, faces, count = {}, {}, {}, low and 6 or 22
  for n = 0, 3 do spine[n + 1] = { 0, along(n / 3) } end
  for n = 1, count do
    local share = n / count
    local from = (fall and 0.15 or 0.4) + share * (fall and 0.85 or 0.6)
    local y, z = along(from)
    local base_y, base_z = along(from - 0.8 / count)
    local long = width * (0.35 + 0.65 * sin(share * 160))
    for side in sides() do
      local first, ahead = #points, long * (0.25 + share * 0.5)
      points[first + 1], points[first + 2] = { side * 0.001, base_y, base_z }, { side * long * 0.55, base_y + ahead * 0.4, base_z }
      points[first + 3], points[first + 4] = { side * long, y + ahead, z - long * 0.4 }, { side * long * 0.4, y + ahead * 0.35, z + long * 0.04 }
      faces[#faces + 1] = side > 0 and { first + 1, first + 2, first + 3, first + 4 } or { first + 4, first + 3, first + 2, first + 1 }
    end
  end
  tube(spine, width / 40, look, { at = at, rz = angle, tip = width / 120, curved = true, sides = 4 })
  mesh(points, faces, look, { at = at, rz = angle })
end

-- A pitched roof whose ridge runs along x. `gable` is the finish of the walls under its ends.
function roof(width, depth, height, at, tiles, gable, hipped)
  local y, thick = depth / 2, 0.14
  group(at, {}, function()
    local ridge = hipped and max(0.02, width - depth) or width
    if hipped then
      box({ width - 0.06, depth - 0.06, thick }, { 0, 0, 0 }, white)
      local across = max(0.02, depth - width)
      loft({ { width, depth, thick }, { ridge, across, height - 0.05 } }, { 0, 0, 0 }, tiles)
      for x, at_y, sx, sy in corners(width / 2 - 0.06, y - 0.06) do
        tube({ { x, at_y, thick + 0.03 }, { sx * ridge / 2, sy * across / 2, height - 0.07 } }, 0.07, tiles)
      end
    else
      local function slopes(top, under) return { { -y, under }, { 0, height - 0.05 - thick + under }, { y, under }, { y, top }, { 0, height - 0.05 - thick + top }, { -y, top } } end
      extrude(slopes(thick, 0.07), width, { 0, 0, 0 }, tiles, { plane = "side", round = 0 })
      extrude(slopes(0.07, 0.04), width - 0.1, { 0, 0, 0 }, white, { plane = "side", round = 0 })
      for side in sides() do extrude(slopes(0.07, -0.08), 0.04, { side * (width / 2 - 0.04), 0, 0 }, white, { plane = "side" }) end
      local wall, eaves = y - 0.35, (height - thick) * 0.35 / y
      extrude({ { -wall, 0 }, { wall, 0 }, { wall, eaves }, { 0, height - thick }, { -wall, eaves } }, width - 0.702, { 0, 0, 0 }, gable, { plane = "side", round = 0 })
    end
    tube({ { -ridge / 2, 0, height - 0.08 }, { ridge / 2, 0, height - 0.08 } }, 0.08, tiles)
  end)
end
