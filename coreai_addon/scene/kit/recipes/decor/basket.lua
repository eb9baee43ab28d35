--[[
about = "A woven basket with handles."
words = "laundry storage wicker"
size = [0.42, 0.42, 0.44]
proportional = true
]]
local cane, profile = main(fabric("#bf9c68", "Wicker"), linen), { { 0, 0 } }
for n = 0, low and 0 or 36 do profile[n + 2] = { 0.165 + 0.04 * sin(n * 3.6) + n % 2 * 0.005, n * 0.01 } end
for _, point in ipairs({ { 0.195, 0.37 }, { 0.18, 0.36 }, { 0.155, 0.02 }, { 0, 0.02 } }) do profile[#profile + 1] = point end
lathe(profile, { 0, 0, 0 }, cane, { sides = 32 })
ring(0.193, 0.028, { 0, 0, 0.365 }, cane)
for s in sides() do tube({ { s * 0.185, -0.06, 0.33 }, { s * 0.2, -0.045, 0.43 }, { s * 0.2, 0.045, 0.43 }, { s * 0.185, 0.06, 0.33 } }, 0.008, tan, { bend = 0.04 }) end
