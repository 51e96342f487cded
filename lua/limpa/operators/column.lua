local core = require "limpa.core"
local plan = require "limpa.plan"

---@type limpa.Declaration
return {
  topic = "Lua tables",
  summary = "Runs the plan and gives one column's values as a list.",
  details = "Values are as in `toRows`, but a missing one is `dr.null`.",
  returns = "any[]",
  arguments = { { name = "name", type = "column", required = true, help = "The column." } },
  example = [[print(table.concat(dr.readDelimitedText{text = "a,b\n1,2\n3,4\n"}:column("b"), " "))]],
  build = function(data, name)
    if #core.names(data) == 0 then
      return {}
    end
    name = plan.check(core.resolve(data, name, "column"))
    return data:selectFields({ fieldNames = name }):toColumns()[name]
  end,
}
