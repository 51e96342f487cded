-- Functions that choose between values, and deal with missing ones.
local program = require "limpa.expression.program"
local tree = require "limpa.expression.tree"

---@param direction integer 1 for the greatest, -1 for the least
---@return fun(call: limpa.Tree): limpa.Tree
local function extreme(direction)
  return function(call)
    local steps = { call[1] }
    for place = 2, #call do
      steps[place] = program.primitive("extreme", { program.previous, call[place] }, direction)
    end
    return program.in_turn(steps)
  end
end

---@type {topic: string?, [integer]: limpa.Function}
return {
  topic = "Missing values and choices",
  {
    signature = "coalesce(x, ...)",
    also = "ifnull nvl",
    summary = "The first value that is not missing.",
    example = "coalesce(null, 'b', 'c')",
    gives = "b",
  },
  {
    signature = "if(condition, x, y)",
    also = "iff",
    summary = "`x` where the condition is true, and otherwise `y`.",
    example = "if(2 > 1, 'yes', 'no')",
    gives = "yes",
    lower = program.as "case",
  },
  {
    signature = "nullif(x, y)",
    summary = "`x`, or missing where it equals `y`.",
    example = "nullif(-999, -999)",
    gives = "",
    lower = function(call)
      return tree.call("if", tree.call("=", call[1], call[2]), tree.null, call[1])
    end,
  },
  {
    signature = "nvl2(x, y, z)",
    summary = "`y` where `x` has a value, and otherwise `z`.",
    example = "nvl2(null, 1, 2)",
    gives = "2",
    lower = function(call)
      return tree.call("if", tree.call("isnull", call[1]), call[3], call[2])
    end,
  },
  {
    signature = "isnull(x)",
    summary = "Whether `x` is missing.",
    example = "isnull(' ')",
    gives = "true",
  },
  {
    signature = "isnotnull(x)",
    summary = "Whether `x` has a value.",
    example = "isnotnull(0)",
    gives = "true",
    lower = function(call)
      return tree.call("not", tree.call("isnull", call[1]))
    end,
  },
  {
    signature = "greatest(x, y, ...)",
    summary = "The greatest value, skipping missing ones.",
    example = "greatest(9, null, 10)",
    gives = "10",
    lower = extreme(1),
  },
  {
    signature = "least(x, y, ...)",
    summary = "The least value, skipping missing ones.",
    example = "least('b', 'a')",
    gives = "a",
    lower = extreme(-1),
  },
}
