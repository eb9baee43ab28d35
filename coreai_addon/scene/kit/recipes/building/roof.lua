--[[
about = "A pitched roof, with eaves 0.35 m beyond the walls."
words = "gable hip house tiles"
size = [8.7, 6.7, 2.6]
min = [1.5, 1.5, 0.6]
max = [40, 25, 12]
styles = ["gable", "hip"]
]]
roof(W, D, H, { 0, 0, 0 }, main(finish("shingles"), finish("shingles", "#4b5058")), finish("plaster"), style == "hip")
