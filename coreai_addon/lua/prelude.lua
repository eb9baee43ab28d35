-- Builds a script's whole world and runs it. The script sees `env` and nothing else of this file.
--
-- Commands that give nothing back are queued, and go to Blender when the script needs an answer or
-- has ended. Outside pcall a failed command ends the script anyway, so the result is the same, and a
-- script that runs away has usually not touched the scene at all.

local send, receive, code, bindings, limits, seed, values, bpy_source = ...

-- Held here, since the script may replace anything in the libraries that it is given.
local byte, find, format, gsub, sub = string.byte, string.find, string.format, string.gsub, string.sub
local concat, getinfo, running = table.concat, debug.getinfo, coroutine.running
local math_type, huge = math.type, math.huge

local SOURCE = "=script"
local COMMANDS_PER_MESSAGE = 400
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }

local function escape(character)
  return ESCAPES[character] or format("\\u%04x", byte(character))
end

-- Gives plain data for one of bpy's values, and nothing for any other table.
local function plain() end

-- JSON has lists and objects only. A table that counts from 0, as a loop over Blender's lists fills it, is
-- a list. In any other the numbers become names, and items without a key are numbered from 0.
local function as_list_or_object(value)
  local count, listed, has_names = 0, 0, false
  for key in next, value do
    if type(key) ~= "string" and math_type(key) ~= "integer" then
      error("a table's keys must be names or whole numbers", 0)
    end
    count, has_names = count + 1, has_names or type(key) == "string"
  end
  while rawget(value, listed + 1) ~= nil do listed = listed + 1 end
  local is_from_zero, result = rawget(value, 0) ~= nil, {}
  for key, item in next, value do
    if is_from_zero and count == listed + 1 then
      key = key + 1
    elseif type(key) ~= "string" then
      key = format("%d", has_names and not is_from_zero and key >= 1 and key <= listed and key - 1 or key)
    end
    result[key] = item
  end
  return result
end

local function encode(value, depth)
  if type(value) == "table" and getmetatable(value) then value = plain(value) or value end
  local kind = type(value)
  if kind == "string" then
    return '"' .. (find(value, '[%c"\\]') and gsub(value, '[%c"\\]', escape) or value) .. '"'
  elseif kind == "number" then
    if math_type(value) == "integer" then return format("%d", value) end
    if value ~= value then return "NaN" end
    if value == huge or value == -huge then return value > 0 and "Infinity" or "-Infinity" end
    local short = format("%.14g", value)
    return tonumber(short) == value and short or format("%.17g", value)
  elseif kind == "boolean" then
    return value and "true" or "false"
  elseif kind == "nil" then
    return "null"
  elseif kind ~= "table" then
    error("a " .. kind .. " cannot leave the script; pass numbers, text, booleans and tables", 0)
  elseif depth >= limits.nesting then
    error("a table contains itself, or is nested more than " .. limits.nesting .. " deep", 0)
  end
  local parts, count, length = {}, 0, rawlen(value)
  for key, item in next, value do
    count = count + 1
    if length > 0 and math_type(key) == "integer" and key >= 1 and key <= length then
      parts[key] = encode(item, depth + 1)
    elseif length == 0 and type(key) == "string" then
      parts[count] = encode(key) .. ":" .. encode(item, depth + 1)
    else
      return encode(as_list_or_object(value), depth)
    end
  end
  if length == 0 then return "{" .. concat(parts, ",") .. "}" end
  if count < length then error("a list has a nil in it", 0) end
  return "[" .. concat(parts, ",") .. "]"
end

local function current_line()
  for level = 3, 40 do
    local frame = getinfo(level, "Sl")
    if not frame then break end
    if frame.source == SOURCE then return frame.currentline end
  end
  return 0
end

-- Limits end the process, which no pcall can undo.
local function exceed(limit)
  send("limit", '"' .. limit .. '"')
end

local env = {
  _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs,
  next = next, pairs = pairs, rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset,
  select = select, tonumber = tonumber, tostring = tostring, type = type, unpack = table.unpack,
  coroutine = coroutine, math = math, string = string, table = table, utf8 = utf8,
}
env._G = env
if values then
  -- A column's name may be spelt in any case.
  local lower = string.lower
  env.job = setmetatable(values, {
    __index = function(_, key)
      if type(key) == "string" then return rawget(values, lower(key)) end
    end,
  })
end
string.dump = nil
-- CoreAI in Unity runs Lua 5.2, which has these.
math.atan2 = math.atan
math.pow = function(base, exponent) return base ^ exponent end
math.log10 = function(number) return math.log(number, 10) end
-- As Python calls them.
math.radians, math.degrees = math.rad, math.deg

function env.setmetatable(value, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("__gc is not available: it would run after the script has ended", 2)
  end
  return setmetatable(value, metatable)
end

local catching = 0

local function caught(ok, ...)
  catching = catching - 1
  if not ok and (...) == "not enough memory" then exceed("memory") end
  return ok, ...
end

local function guarded(catch)
  return function(...)
    catching = catching + 1
    return caught(catch(...))
  end
end

env.pcall, env.xpcall = guarded(pcall), guarded(xpcall)
coroutine.resume, coroutine.close = guarded(coroutine.resume), guarded(coroutine.close)

local reports, reported = {}, 0

function env.report(...)
  local parts = { ... }
  for index = 1, select("#", ...) do
    local part = parts[index]
    parts[index] = type(part) == "table" and not getmetatable(part) and encode(part, 0) or tostring(part)
  end
  local line = concat(parts, " ")
  reported = reported + #line + 1
  if reported > limits.report_bytes then exceed("report") end
  reports[#reports + 1] = line
end
env.print = env.report

function env.add(a, b)
  return a + b
end

local queue, issued, made, actions = {}, 0, 0, 0

local function flush()
  for first = 1, #queue, COMMANDS_PER_MESSAGE do
    local last = first + COMMANDS_PER_MESSAGE - 1
    send("commands", "[" .. concat(queue, ",", first, last < #queue and last or #queue) .. "]")
  end
  queue = {}
end

-- An edit is waited for only if the script has a use for what it says, as in `report(edit())`.
local function is_heard(name)
  if not find(code, name, 1, true) then return false end
  for _, before in ipairs({ "[=(,{]", "%.%.", "%f[%w_]return" }) do
    if find(code, before .. "%s*" .. name .. "%f[^%w_]") then return true end
  end
  return false
end

local function bind(name, answers, makes)
  return function(...)
    local arguments = { ... }
    for index = 1, select("#", ...) do
      arguments[index] = encode(arguments[index], 1)
    end
    local line = current_line()
    local command = "[" .. line .. ',"' .. name .. '",[' .. concat(arguments, ",") .. "]]"
    issued, made = issued + 1, made + (makes and 1 or 0)
    if name ~= "bpy" then actions = actions + 1 end
    if #command > limits.command_bytes then exceed("command") end
    if issued > limits.commands then exceed("commands") end
    if made > limits.objects then exceed("objects") end
    local _, on_main = running()
    local catchable = catching > 0 or not on_main
    if not (answers or catchable) then
      queue[#queue + 1] = command
      return
    end
    flush()
    send(catchable and "try" or "ask", command)
    local reply = receive()
    if reply.error then error("script:" .. line .. ": " .. reply.error, 0) end
    return reply.value
  end
end

for name, binding in next, bindings do
  env[name] = bind(name, binding.answers or is_heard(name), binding.makes)
end

if bindings.coreai_scene_help then
  local explain = bind("coreai_scene_help", true)
  function env.help(topic) env.report(explain(topic)) end
end

if bindings.bpy then
  local globals
  globals, plain = load(bpy_source, "=bpy", "t")(env.bpy, code, function() return actions end)
  for name, value in next, globals do env[name] = value end
end

local function located(problem)
  local text = type(problem) == "table" and not getmetatable(problem) and encode(problem, 0) or tostring(problem)
  return find(text, "^script:%d+:") and text or "script:" .. current_line() .. ": " .. text
end

local function run()
  if seed then math.randomseed(seed) end
  local script, problem = load(code, SOURCE, "t", env)
  local ok = script ~= nil
  if ok then ok, problem = xpcall(script, located) end
  if problem == "not enough memory" and not ok then exceed("memory") end
  if not ok then return send("error", encode(sub(tostring(problem), 1, 2000))) end
  flush()
  send("done", #reports > 0 and encode(concat(reports, "\n")) or "null")
end

if not pcall(run) then exceed("memory") end
