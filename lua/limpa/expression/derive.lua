-- Adds or replaces columns, given as trees or Lua functions. Each sees those before it.
local columns = require "limpa.columns"
local lift = require "limpa.expression.lift"
local plan = require "limpa.plan"
local program = require "limpa.expression.program"

---@class limpa.DerivedField
---@field name string
---@field tree? limpa.Tree
---@field text? string what messages call it
---@field compute? fun(row: table): any in place of a tree

---@class limpa.DeriveSettings
---@field step string
---@field lenient? boolean a value that would stop the run makes its row's result missing
---@field drop? string[] columns to remove afterwards

---@param data limpa.Dataset
---@param fields limpa.DerivedField[] trees that need no hidden columns
---@param settings limpa.DeriveSettings
---@return limpa.Dataset
local function add_together(data, fields, settings)
  local programs = {}
  for place, field in ipairs(fields) do
    local about = { name = field.name, text = field.text, lenient = settings.lenient }
    programs[place] = program.write(field.tree, settings.step, about)
  end
  return #fields == 0 and data
    or plan.node("derive_fields", { programs = programs, step = settings.step }, { data })
end

---@param data limpa.Dataset
---@param field limpa.DerivedField
---@param settings limpa.DeriveSettings
---@return limpa.Dataset
local function add_alone(data, field, settings)
  if field.compute then
    return require("limpa.callback").add(data, field.name, field.compute, settings.step)
  end
  local widened, root, hidden = lift.columns(data, field.tree, settings.step)
  local lifted = { name = field.name, text = field.text, tree = root }
  return columns.without(add_together(widened, { lifted }, settings), hidden, settings.step)
end

---@param data limpa.Dataset
---@param fields limpa.DerivedField[]
---@param settings limpa.DeriveSettings
---@return limpa.Dataset
return function(data, fields, settings)
  local waiting = {}
  for _, field in ipairs(fields) do
    if field.compute or lift.is_needed(field.tree) then
      data, waiting = add_alone(add_together(data, waiting, settings), field, settings), {}
    else
      waiting[#waiting + 1] = field
    end
  end
  return columns.without(add_together(data, waiting, settings), settings.drop or {}, settings.step)
end
