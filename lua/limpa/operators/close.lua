local core = require "limpa.core"
local plan = require "limpa.plan"

---@type limpa.Declaration
return {
  topic = "Running",
  summary = "Lets go of the files and cached rows that a dataset reads, now and not when it is collected.",
  details = "Other datasets made from the same sources cannot run afterwards. A `<close>` variable "
    .. "does the same.",
  returns = "nil",
  example = [[
local data = dr.readDelimitedText{text = "n\n1\n"}:cache()
data:close()]],
  build = function(data)
    plan.walk(data, function(source, details)
      if #details.inputs == 0 then
        plan.check(core.close_source(source))
      end
    end)
  end,
}
