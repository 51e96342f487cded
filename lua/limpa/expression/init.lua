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

---Gives expressions columns: a bare column is its own, and any other gets a hidden one.
---@param step string
---@param lenient? boolean a value that would stop the run makes its row's result missing
---@return fun(root: limpa.Tree, text?: string): string column_of `text` is what errors call it
---@return fun(data: limpa.Dataset): limpa.Dataset, string[] compute adds them all, and lists them
function expression.hidden_columns(step, lenient)
  local fields, names = {}, {}
  local function column_of(root, text)
    if root.kind == "column" then
      return root.name
    end
    names[#names + 1] = expression.hidden_name()
    fields[#names] = { name = names[#names], tree = root, text = text }
    return names[#names]
  end
  local function compute(data)
    if #fields == 0 then
      return data, names
    end
    return require "limpa.expression.derive"(data, fields, { step = step, lenient = lenient }),
      names
  end
  return column_of, compute
end

return expression
