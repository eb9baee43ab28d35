-- `bpy` and mathutils for a script. Each thing of Blender's is an empty table that stands for a handle's
-- number, and each access is a request to the gate on Blender's side, which alone decides what is allowed.

local ask, code, commands_given = ...

local find, format, concat, unpack, pack = string.find, string.format, table.concat, table.unpack, table.pack
local move, sqrt, tointeger = table.move, math.sqrt, math.tointeger

-- By the table that the script holds: a handle's number, or the state of a vector, matrix or list.
local numbers, states = {}, setmetatable({}, { __mode = "k" })
local things = {}
local Thing, Value = { __metatable = "bpy" }, { __metatable = "mathutils" }
local writes = 0

local AXES = {
  Vector = { x = 1, y = 2, z = 3, w = 4 }, Euler = { x = 1, y = 2, z = 3 },
  Quaternion = { w = 1, x = 2, y = 3, z = 4 }, Color = { r = 1, g = 2, b = 3 }, Matrix = {}, List = {},
}
local NUMBERS = { nan = 0 / 0, inf = math.huge, ["-inf"] = -math.huge }
-- In `a.dot(a)`, the argument is no `self`.
local TAKES_ANOTHER = { dot = true, cross = true, angle = true, project = true, rotation_difference = true }
-- They give a tuple in Python, and several results here.
local SEVERAL = { decompose = true, to_axis_angle = true, ray_cast = true, closest_point_on_mesh = true, range = true }

local function fail(message)
  error(message, 0)
end

local function thing(number)
  if not things[number] then
    things[number] = setmetatable({}, Thing)
    numbers[things[number]] = number
  end
  return things[number]
end

local function value_of(kind, items, size, order)
  local value = setmetatable({}, Value)
  states[value] = { kind = kind, items = items, size = size, order = order }
  return value
end

local function received(wire)
  if type(wire) ~= "table" then return wire end
  if wire.handle then return thing(wire.handle) end
  if wire.number then return NUMBERS[wire.number] end
  local items = wire.items
  for place = 1, wire.size do items[place] = received(items[place]) end
  return value_of(wire.kind, items, wire.size, wire.order)
end

-- As in Python, `obj.location` stays the object's: it shows later changes, and a change to it is written.
local function tie(value, owner, key)
  local state = states[value]
  if state then state.owner, state.key, state.read_at = owner, key, writes + commands_given() end
  return value
end

local function current(value)
  local state = states[value]
  if state and state.owner and state.read_at ~= writes + commands_given() then
    local fresh = states[state.owner[state.key]] or fail("this value is gone; read it again")
    state.items, state.size, state.order = fresh.items, fresh.size, fresh.order
    state.read_at = writes + commands_given()
  end
  return state
end

local function replace(value, items, order)
  local state = states[value]
  writes = writes + 1
  if state.owner then
    state.owner[state.key] = value_of(state.kind, items, state.size, order)
  else
    state.items, state.order = items, order
  end
end

local function sent(value, depth)
  if type(value) ~= "table" then return value end
  if numbers[value] then return { ["$handle"] = numbers[value] } end
  if depth > 16 then fail("a table contains itself, or is nested too deep") end
  local state, copy = current(value), {}
  for key, item in next, state and state.items or value do copy[key] = sent(item, depth + 1) end
  if not state or state.kind == "List" then return copy end
  return { ["$kind"] = state.kind, items = copy, order = state.order }
end

local function request(operation, subject, name, ...)
  local arguments = pack(...)
  for place = 1, arguments.n do arguments[place] = sent(arguments[place], 0) end
  return ask(operation, subject, name, unpack(arguments, 1, arguments.n))
end

-- Lua cannot tell `obj.helth` from `obj["helth"]`, a slip from a new custom property. The script's text can.
local dotted = setmetatable({}, {
  __index = function(known, key)
    if type(key) ~= "string" then return false end
    known[key] = find(key, "^[%a_][%w_]*$") ~= nil
      and find(code, "[.:]" .. key .. "%f[^%w_]") ~= nil
      and find(code, "[\"']" .. key .. "[\"']") == nil
    return known[key]
  end,
})

local function call(self, name, ...)
  if name == "id_properties_ui" and select("#", ...) == 1 then
    local key = ...
    local function as_dict()
      local settings, listed = {}, received(request("call", numbers[self], name, key))
      for _, pair in next, states[listed].items do settings[pair[0]] = pair[1] end
      return settings
    end
    return { as_dict = as_dict, update = function(...) return call(self, name, key, (select(-1, ...))) end }
  end
  writes = writes + 1
  local result = received(request("call", numbers[self], name, ...))
  if SEVERAL[name] then return unpack(states[result].items, 1, states[result].size) end
  if name ~= "foreach_get" then return result end
  local state, filled = states[result], select(2, ...) or {}
  return move(state.items, 1, state.size, 1, filled)
end

function Thing.__index(self, key)
  local wire = ask("get", numbers[self], key, dotted[key])
  if type(wire) ~= "table" or not wire.method then
    local value = received(wire)
    local state = states[value]
    -- A list of objects is a copy, as in Python.
    if state and (state.size == 0 or numbers[state.items[1]]) then return value end
    return tie(value, self, key)
  end
  return function(...)
    if rawequal((...), self) then return call(self, key, select(2, ...)) end
    return call(self, key, ...)
  end
end

function Thing.__newindex(self, key, value)
  local wire = sent(value, 0)
  writes = writes + 1
  ask("set", numbers[self], key, dotted[key], wire, math.type(value) == "float")
end

function Thing.__len(self) return ask("length", numbers[self]) end
function Thing.__tostring(self) return ask("text", numbers[self]) end
function Thing.__call() fail("this is no function; loop over a list with `for _, item in ipairs(list) do`") end

-- The whole list is fetched first, so that a loop may remove what it goes over.
local function entries(self, by_name)
  local all, size, first, place = {}, 0, 0, -1
  while first do
    local page = states[received(ask("entries", numbers[self], first))]
    move(page.items, 2, page.size, size + 1, all)
    first, size = page.items[1], size + page.size - 1
  end
  return function()
    place = place + 1
    if place * 2 < size then return by_name and all[place * 2 + 1] or place, all[place * 2 + 2] end
  end
end

function Thing.__pairs(self) return entries(self, true) end

local function place_of(state, key)
  if type(key) ~= "number" then
    local place = AXES[state.kind][key]
    return place and place <= state.size and place or nil
  end
  local index = tointeger(key)
  if not index or index >= state.size or index < -state.size then
    fail(format("this %s has %d items, counted from 0, so none is at %s", state.kind, state.size, key))
  end
  return index % state.size + 1
end

local function change(self, operation, name, ...)
  local reply = states[received(request("math", operation, name, self, ...))].items
  local before, after = states[self], states[reply[2]]
  if reply[1] == nil and after.size == before.size then replace(self, after.items, after.order) end
  if SEVERAL[name] then return unpack(states[reply[1]].items) end
  return reply[1]
end

function Value.__index(self, key)
  local state = current(self)
  local place = place_of(state, key)
  if place then
    local row = state.kind == "Matrix" and states[state.items[place]]
    return row and tie(value_of("Vector", row.items, row.size), self, key) or state.items[place]
  end
  if state.kind == "List" then fail(format("a list has no %q; use #list, list[0] or ipairs(list)", tostring(key))) end
  if state.kind == "Vector" and key == "length" then
    local sum = 0
    for _, number in ipairs(state.items) do sum = sum + number * number end
    return sqrt(sum)
  end
  local wire = request("math", "member", key, self)
  if type(wire) ~= "table" or not wire.method then
    return key == "translation" and tie(received(wire), self, key) or received(wire)
  end
  return function(...)
    local is_self = rawequal((...), self) and (select("#", ...) > 1 or not TAKES_ANOTHER[key])
    return change(self, "method", key, select(is_self and 2 or 1, ...))
  end
end

function Value.__newindex(self, key, new)
  local state = current(self)
  local place = place_of(state, key)
  if not place then return change(self, "assign", key, new) end
  local items = move(state.items, 1, state.size, 1, {})
  items[place] = state.kind == "Matrix" and received(request("math", "make", "Vector", new)) or new
  replace(self, items, state.order)
end

function Value.__len(self) return current(self).size end

function Value.__pairs(self)
  local state, index = current(self), -1
  return function()
    index = index + 1
    if index < state.size then return index, self[index] end
  end
end

function Value.__tostring(self)
  local state, parts = current(self), {}
  for place = 1, state.size do
    local item = state.items[place]
    parts[place] = math.type(item) == "float" and format("%.6g", item) or tostring(item)
  end
  return (state.kind == "List" and "" or state.kind) .. "(" .. concat(parts, ", ") .. ")"
end

function Value.__concat(a, b) return tostring(a) .. tostring(b) end
Thing.__concat = Value.__concat

function Value.__eq(a, b)
  local first, second = current(a), current(b)
  if not (first and second) or first.kind ~= second.kind or first.size ~= second.size then return false end
  for place = 1, first.size do
    if first.items[place] ~= second.items[place] then return false end
  end
  return true
end

-- Sums of vectors are done here, since a script may make very many.
local function operator(sign, combine, with_numbers)
  return function(a, b)
    local first, second = current(a), current(b)
    local vector, other = first or second, first and second
    local fits = other and not with_numbers and other.kind == "Vector" and other.size == vector.size
      or with_numbers and type(first and b or sign == "*" and a) == "number"
    if not (vector.kind == "Vector" and fits) then return received(request("math", "operator", sign, a, b)) end
    local items = {}
    for place = 1, vector.size do
      items[place] = combine(first and first.items[place] or a, second and second.items[place] or b)
    end
    return value_of("Vector", items, vector.size)
  end
end

Value.__add = operator("+", function(a, b) return a + b end)
Value.__sub = operator("-", function(a, b) return a - b end)
Value.__mul = operator("*", function(a, b) return a * b end, true)
Value.__div = operator("/", function(a, b) return a / b end, true)
function Value.__unm(self) return self * -1 end

local function maker(kind)
  return function(...)
    local given = pack(...)
    if type(given[1]) == "number" then given = pack({ ... }) end
    local list = given[1]
    if kind == "Vector" and type(list) == "table" and rawlen(list) == 3 then
      local x, y, z = list[1], list[2], list[3]
      if type(x) == "number" and type(y) == "number" and type(z) == "number" then
        return value_of(kind, { x + 0.0, y + 0.0, z + 0.0 }, 3)
      end
    end
    return received(request("math", "make", kind, unpack(given, 1, given.n)))
  end
end

local mathutils = {
  Vector = maker("Vector"), Euler = maker("Euler"), Quaternion = maker("Quaternion"), Color = maker("Color"),
  Matrix = setmetatable({}, {
    __call = function(_, ...) return maker("Matrix")(...) end,
    __index = function(_, name)
      return function(...) return received(request("math", "make", name, ...)) end
    end,
  }),
  noise = setmetatable({}, {
    __index = function(_, name)
      return function(...) return received(request("math", "noise", name, ...)) end
    end,
  }),
}

-- Only so that the error can name the operator, for which execute_lua then finds the action.
local function operators(path)
  return setmetatable({}, {
    __index = function(_, name) return operators(path .. "." .. tostring(name)) end,
    __call = function() error(path .. " is not available", 2) end,
  })
end

-- The view layer stands in for the dependency graph, which scripts only update and pass on.
rawset(thing(1), "evaluated_depsgraph_get", function()
  thing(1).view_layer.update()
  return thing(1).view_layer
end)

local globals = { bpy = rawset(thing(0), "ops", operators("bpy.ops")), mathutils = mathutils }
for _, name in ipairs({ "Vector", "Matrix", "Euler", "Quaternion", "Color" }) do
  globals[name] = mathutils[name]
end

function globals.ipairs(list)
  if numbers[list] then return entries(list) end
  if states[list] then return Value.__pairs(list) end
  return ipairs(list)
end

-- Lua's functions on lists count from 1, and so get a plain table of the items.
local function items_of(list)
  if states[list] then return current(list).items end
  if not numbers[list] then return list end
  local items = {}
  for place, item in entries(list) do items[place + 1] = item end
  return items
end

globals.table = {}
for name, original in next, table do globals.table[name] = original end
function globals.table.concat(list, ...) return concat(items_of(list), ...) end
function globals.table.unpack(list, ...) return unpack(items_of(list), ...) end
globals.unpack = globals.table.unpack

for _, name in ipairs({ "sort", "insert", "remove" }) do
  local original = table[name]
  globals.table[name] = function(list, ...)
    if not (states[list] or numbers[list]) then return original(list, ...) end
    local state = states[list]
    if not state or state.kind ~= "List" or state.owner then
      fail(format("table.%s cannot change Blender's own list; use its values(), or its methods", name))
    end
    local result = original(state.items, ...)
    state.size = #state.items
    return result
  end
end

-- What stands for one of ours in a report or in an action's arguments: a name, or a plain list.
local function plain(value)
  if numbers[value] then return value.name end
  local state = current(value)
  return state and state.items
end

return globals, plain
