--[[
about = "A deep, upholstered armchair."
aliases = ["lounge_chair", "easy_chair"]
words = "seating chair reading"
size = [0.9, 0.88, 0.84]
min = [0.7, 0.75, 0.7]
max = [1.4, 1.3, 1.2]
styles = ["modern", "classic", "wooden"]
clearance = 0.4
]]
seating(main(tan, textiles[2], linen, textiles[3]), 1)
