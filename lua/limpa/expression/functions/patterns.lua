-- Functions that match patterns, and those that look into JSON.
local program = require "limpa.expression.program"
local tree = require "limpa.expression.tree"

local BACKSLASH = tree.literal "\\"

---@param call limpa.Tree
---@return limpa.Tree
local function like(call)
  local text, pattern = call[1], call[2]
  if call.name == "ilike" then
    text, pattern = tree.call("lower", text), tree.call("lower", pattern)
  end
  return program.primitive("like", { text, pattern, call[3] or BACKSLASH })
end

---@type {topic: string?, [integer]: limpa.Function}
return {
  topic = "Patterns and JSON",
  {
    signature = "like(text, pattern, escape?)",
    summary = "Whether the whole text fits a pattern in which `%` is any text and `_` any "
      .. "character.",
    example = "'Lima' like 'L_m%'",
    gives = "true",
    lower = like,
  },
  {
    signature = "ilike(text, pattern, escape?)",
    summary = "The same in any letter case.",
    example = "'LIMA' ilike 'li%'",
    gives = "true",
    lower = like,
  },
  {
    signature = "rlike(text, pattern)",
    also = "regexp regexp_like",
    summary = "Whether a regular expression matches anywhere.",
    example = [['room 12' rlike '\d+$']],
    gives = "true",
  },
  {
    signature = "regexp_extract(text, pattern, group?)",
    summary = "A group of the first match: by default the first group, or all of it if there is "
      .. "none.",
    example = [[regexp_extract('12.5 oz', '([\d.]+) (\w+)', 2)]],
    gives = "oz",
  },
  {
    signature = "regexp_substr(text, pattern)",
    summary = "The whole of the first match.",
    example = [[regexp_substr('a 12 b', '(\d)\d')]],
    gives = "12",
    lower = function(call)
      return tree.call("regexp_extract", call[1], call[2], tree.literal(0))
    end,
  },
  {
    signature = "regexp_replace(text, pattern, new)",
    summary = [[With every match replaced. In `new`, `$1` and `${name}` are groups, and `\$` is a ]]
      .. "dollar.",
    example = [[regexp_replace('Lima, Ana', '(\w+), (\w+)', '$2 $1')]],
    gives = "Ana Lima",
  },
  {
    signature = "regexp_count(text, pattern)",
    summary = "The number of matches.",
    example = "regexp_count('banana', 'an')",
    gives = "2",
  },
  {
    signature = "get_json_object(json, path)",
    summary = "The value at a path such as `$.a[0].b`, or missing if there is none.",
    example = [[get_json_object('{"a": [1, {"b": "x"}]}', '$.a[1].b')]],
    gives = "x",
  },
  {
    signature = "try_get_json_object(json, path)",
    summary = "The same, but text that is not JSON gives a missing value too.",
    example = "try_get_json_object('{oops', '$.a')",
    gives = "",
    lower = function(call)
      return program.tolerant(program.primitive("get_json_object", call))
    end,
  },
}
