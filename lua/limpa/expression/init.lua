-- Expressions for operators to build on: parsing them, and computing them into hidden columns.
local grammar = require "limpa.expression.grammar"

---@class limpa.NamedTree
---@field tree limpa.Tree
---@field text string the expression as it was written
---@field name string what followed `as`; else a bare column's name; else the text

local expression = {}

---@param source string
---@param where string the option that it came from, for errors
---@return limpa.Tree
function expression.parse(source, where)
  return grammar.parse(source, where, false)[1]
end

---Parses "a + b as c, d".
---@param source string
---@param where string
---@return limpa.NamedTree[]
function expression.parse_list(source, where)
  return grammar.parse(source, where, true)
end

local hidden_count = 0

---A name for a column that an operator adds for its own use, and drops again.
---@return string
function expression.hidden_name()
  hidden_count = hidden_count + 1
  return ("(hidden %d)"):format(hidden_count)
end

---Gives each tree a column: a bare column is its own, and any other is computed into a hidden one.
---@param data limpa.Dataset
---@param trees limpa.Tree[]
---@param step string
---@param lenient? boolean a value that would stop the run makes its row's result missing
---@return limpa.Dataset data with the hidden columns after its own
---@return string[] columns one for each tree
---@return string[] hidden those among them that were added
function expression.compute(data, trees, step, lenient)
  local columns, hidden, fields = {}, {}, {}
  for place, root in ipairs(trees) do
    columns[place] = root.kind == "column" and root.name or expression.hidden_name()
    if root.kind ~= "column" then
      hidden[#hidden + 1] = columns[place]
      fields[#fields + 1] = { name = columns[place], tree = root, text = root.source }
    end
  end
  if #fields > 0 then
    data = require("limpa.expression.derive")(data, fields, { step = step, lenient = lenient })
  end
  return data, columns, hidden
end

return expression
