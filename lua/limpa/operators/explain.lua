local core = require "limpa.core"
local declare = require "limpa.declare"
local literal = require "limpa.literal"
local screen = require "limpa.screen"

local LONGEST_VALUE = 60

---The datasets that make up a plan, each after its inputs.
---@param data limpa.Dataset
---@return limpa.Dataset[]
local function in_order(data)
  local ordered, waiting, state = {}, { data }, {}
  while #waiting > 0 do
    local top = waiting[#waiting]
    if state[top] then
      waiting[#waiting] = nil
      ordered[#ordered + 1] = state[top] == "opened" and top or nil
      state[top] = "listed"
    else
      state[top] = "opened"
      local inputs = core.details(top).inputs
      for place = #inputs, 1, -1 do
        waiting[#waiting + 1] = inputs[place]
      end
    end
  end
  return ordered
end

---The declared options that a step has, but for those left at their defaults.
---@param options table
---@return string[]
local function settings(options)
  local lines = { options.port and "." .. options.port }
  for _, spec in ipairs((declare.find(options.step) or {}).options or {}) do
    local value = options[spec.name]
    if value ~= nil and value ~= spec.default and spec.name ~= "step" then
      value = type(value) == "string" and value:sub(1, 4 * LONGEST_VALUE) or value
      lines[#lines + 1] = spec.name .. " = " .. screen.cut(literal(value), LONGEST_VALUE)
    end
  end
  return lines
end

---@param data limpa.Dataset
---@return string
local function explain(data)
  local lines, numbers = {}, {}
  for number, step in ipairs(in_order(data)) do
    local details, sources = core.details(step), {}
    numbers[step] = number
    for place, input in ipairs(details.inputs) do
      sources[place] = numbers[input]
    end
    local follows = #sources == 0 or (#sources == 1 and sources[1] == number - 1)
    local origin = follows and "" or " of " .. table.concat(sources, ", ")
    lines[#lines + 1] = ("%d. %s%s"):format(
      number,
      details.options.step or details.operator,
      origin
    )
    for _, setting in ipairs(settings(details.options)) do
      lines[#lines + 1] = "     " .. setting
    end
  end
  return table.concat(lines, "\n")
end

---@type limpa.Declaration
return {
  topic = "Looking at data",
  summary = "Describes the steps that make a dataset, without running them.",
  details = "A step works on the one before it, unless it names others by their numbers.",
  returns = "string",
  build = explain,
  example = [[
local visits = dr.readDelimitedText{text = "user,day\nana,9\nana,2\n"}
print(visits:removeDuplicates{groupKeys = "user", keep = "last"}:explain())]],
}
