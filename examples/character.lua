-- A small robot that walks, looks at the camera, waves and blinks.
--   coreai run examples/character.lua --out character.blend

local spawn, lathe, tube = coreai_world_spawn, coreai_world_lathe, coreai_world_tube
local bind, pose, shape_key = coreai_world_bind, coreai_world_pose, coreai_world_shape_key
local SHELL, TRIM, DARK = "#f08a3c", "#f4ead8", "#27303a"
local SIDES = { L = 1, R = -1 }

-- The skeleton. Only the left side is listed. The legs have IK, so that the feet stay where they are put.
coreai_world_armature("Robot", {
  { name = "Root", head = { 0, 0, 0 }, tail = { 0, 0.25, 0 }, deform = false },
  { name = "Body", parent = "Root", head = { 0, 0, 0.46 }, tail = { 0, 0, 0.86 } },
  { name = "Head", parent = "Body", tail = { 0, 0, 1.24 } },
  { name = "Aerial", parent = "Head", tail = { 0, 0, 1.44 } },
  { name = "Arm.L", parent = "Body", head = { 0.19, 0, 0.77 }, tail = { 0.27, 0.015, 0.59 } },
  { name = "Forearm.L", parent = "Arm.L", tail = { 0.31, -0.01, 0.42 } },
  { name = "Hand.L", parent = "Forearm.L", tail = { 0.32, -0.02, 0.32 } },
  { name = "Thigh.L", parent = "Body", head = { 0.1, 0, 0.48 }, tail = { 0.1, -0.025, 0.29 } },
  { name = "Shin.L", parent = "Thigh.L", tail = { 0.1, 0, 0.1 }, ik = 2 },
  { name = "Foot.L", parent = "Shin.L", tail = { 0.1, -0.14, 0.03 } },
}, { mirror = true })

local function box(name, at, size, bevel, color, bone)
  spawn({ prefab = "cube", name = name, x = at[1], y = at[2], z = at[3], scale_x = size[1], scale_y = size[2],
    scale_z = size[3], bevel = bevel, material = "plastic", color = color })
  coreai_world_modifier(name, "bevel", { count = 6 })
  coreai_world_attach(name, "Robot", bone)
end

local function ball(name, at, size, color, bone)
  spawn({ prefab = "sphere", name = name, x = at[1], y = at[2], z = at[3], scale_x = size[1],
    scale_y = size[2] or size[1], scale_z = size[3] or size[1], material = "plastic", color = color })
  coreai_world_attach(name, "Robot", bone)
end

-- A limb bends like a hose, by automatic weights.
local function hose(name, points, radius, bones)
  tube(name, points, { radius = radius, curved = true, material = "rubber", color = DARK })
  bind({ name }, "Robot", { bone = bones })
end

-- Hard parts ride on one bone each.
lathe("Torso", { { 0, 0.42 }, { 0.13, 0.44 }, { 0.195, 0.53 }, { 0.2, 0.68 }, { 0.16, 0.81 }, { 0.08, 0.855 }, { 0, 0.86 } },
  { curved = true, scale_y = 0.85, material = "plastic", color = SHELL })
coreai_world_attach("Torso", "Robot", "Body")
box("Panel", { 0, -0.15, 0.64 }, { 0.19, 0.06, 0.14 }, 0.028, TRIM, "Body")
for place, color in ipairs({ "#e2483d", "#f2c230", "#35b5a5" }) do
  ball("Button " .. place, { 0.05 * (place - 2), -0.18, 0.64 }, { 0.036, 0.02 }, color, "Body")
end
ball("Neck", { 0, 0, 0.87 }, { 0.13 }, DARK, "Body")
box("Skull", { 0, 0, 1.07 }, { 0.5, 0.36, 0.36 }, 0.11, TRIM, "Head")
box("Visor", { 0, -0.125, 1.07 }, { 0.39, 0.15, 0.25 }, 0.07, "#10161d", "Head")
tube("Stalk", { { 0, 0, 1.24 }, { 0, 0, 1.4 } }, { radius = 0.008, material = "rubber", color = DARK })
coreai_world_attach("Stalk", "Robot", "Aerial")
ball("Bobble", { 0, 0, 1.42 }, { 0.07 }, "#e2483d", "Aerial")

for side, x in pairs(SIDES) do
  hose("Arm " .. side, { { 0.16 * x, 0, 0.79 }, { 0.27 * x, 0.015, 0.59 }, { 0.31 * x, -0.01, 0.42 } }, 0.03, "*arm." .. side)
  hose("Leg " .. side, { { 0.1 * x, 0, 0.5 }, { 0.1 * x, -0.025, 0.29 }, { 0.1 * x, 0, 0.09 } }, 0.036, "*hi*." .. side)
  ball("Shoulder " .. side, { 0.185 * x, 0, 0.76 }, { 0.11 }, TRIM, "Body")
  ball("Mitten " .. side, { 0.315 * x, -0.015, 0.375 }, { 0.085, 0.11, 0.135 }, TRIM, "Hand." .. side)
  ball("Thumb " .. side, { 0.305 * x, -0.07, 0.395 }, { 0.04, 0.06, 0.045 }, TRIM, "Hand." .. side)
  box("Boot " .. side, { 0.1 * x, -0.04, 0.065 }, { 0.13, 0.22, 0.1 }, 0.045, SHELL, "Foot." .. side)
  box("Sole " .. side, { 0.1 * x, -0.04, 0.018 }, { 0.14, 0.23, 0.036 }, 0.016, TRIM, "Foot." .. side)
  ball("Ear " .. side, { 0.25 * x, 0, 1.07 }, { 0.07, 0.15, 0.15 }, SHELL, "Head")
  ball("Eye " .. side, { 0.085 * x, -0.2, 1.09 }, { 0.062, 0.016, 0.095 }, "#4fe3ff", "Head")
  coreai_world_set_material("Eye " .. side, { color = "#4fe3ff", emission = 2 })
  shape_key("Eye " .. side, "Blink", { stretch = { 1.25, 1, 0.12 } })
  -- A foot keeps the turn of its control, and so stays flat while the knee bends.
  coreai_world_constraint("Robot", "copy_rotation", { bone = "Foot." .. side, reference_bone = "IK_Shin." .. side })
end
tube("Smile", { { -0.04, -0.2, 1.015 }, { 0, -0.2, 0.998 }, { 0.04, -0.2, 1.015 } }, { radius = 0.006, curved = true })
coreai_world_set_material("Smile", { color = "#4fe3ff", emission = 2 })
coreai_world_attach("Smile", "Robot", "Head")

-- Four steps of ten frames. One foot swings past the other, which stays planted.
local STEP, STEPS, FRAMES = 0.22, 4, 10
local function key(frame, bones) pose("Robot", { frame = frame, bones = bones, animation = "Hello" }) end
local function walked(step) return -STEP * math.min(step, STEPS - 0.5) end
for step = 0, STEPS do
  local frame, lead, trail = 1 + step * FRAMES, step % 2 == 0 and "L" or "R", step % 2 == 0 and "R" or "L"
  local last = step == STEPS
  local swing, y = last and 0 or 28, walked(step)
  key(frame, {
    { bone = "Body", y = y, z = last and -0.01 or -0.03, rx = last and 0 or 5, rz = swing / 4 * SIDES[lead] },
    { bone = "Head", rz = -swing / 4 * SIDES[lead] },
    { bone = "IK_Shin." .. lead, y = last and y or y - STEP / 2, rx = 0 },
    { bone = "IK_Shin." .. trail, y = last and y or y + STEP / 2, rx = 0 },
    { bone = "Arm." .. lead, rx = swing }, { bone = "Forearm." .. lead, rx = -8 },
    { bone = "Arm." .. trail, rx = -swing }, { bone = "Forearm." .. trail, rx = -8 - swing },
  })
  if not last then
    local middle = (y + walked(step + 1)) / 2
    key(frame + FRAMES // 2, {
      { bone = "Body", y = middle, x = 0.02 * SIDES[lead], z = -0.002, rx = 3, ry = 2 * SIDES[lead] },
      { bone = "IK_Shin." .. trail, y = middle, z = 0.09, rx = 22 },
    })
  end
end

-- It turns to the camera and waves.
local CAMERA = { 2.3, -3.9, 1.4 }
key(50, { { bone = "Body", rz = 14, ry = -5 }, { bone = "Head", look = CAMERA }, { bone = "Arm.L", ry = -80, rx = -10 } })
for wave = 0, 4 do
  key(50 + 5 * wave, { { bone = "Forearm.L", ry = wave % 2 == 0 and -68 or -28 }, { bone = "Hand.L", rz = 70 } })
end
for _, blink in ipairs({ 22, 57 }) do
  for offset, value in pairs({ [0] = 0, [2] = 1, [3] = 1, [6] = 0 }) do
    shape_key("Robot", "Blink", { value = value, frame = blink + offset })
  end
end
-- The aerial wobbles by itself.
coreai_world_driver("Robot", "fx", "12 * sin(frame * pi / 5)", { bone = "Aerial" })

-- A floor that curves up into a wall, all around.
lathe("Backdrop", { { 0, 0 }, { 5, 0 }, { 5, 0 }, { 6.4, 0.6 }, { 7, 2 } }, { curved = true, segments = 96, color = "#5f9ea6" })
coreai_world_set_render({ width = 1080, height = 1080, end_frame = 72 })
spawn({ prefab = "empty", name = "Camera", x = CAMERA[1], y = CAMERA[2], z = CAMERA[3] })
coreai_component_add("Camera", "camera", { fieldOfView = 25 })
coreai_world_look_at("Camera", { x = 0, y = -0.42, z = 0.7 })
coreai_world_set_lighting("studio", { name = "Robot" })
