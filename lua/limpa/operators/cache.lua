local caching = require "limpa.caching"
local plan = require "limpa.plan"

---@type limpa.Declaration
return {
  topic = "Running",
  summary = "Runs the plan now and keeps its rows, so that later steps do not run it again.",
  example = [[
local unique = dr.readDelimitedText{text = "n\n1\n1\n2\n"}:removeDuplicates():cache()
print(#unique)]],
  build = function(data)
    local roots = caching.roots(data)
    return plan.run(roots, function(run)
      return caching.result(run, roots)
    end)
  end,
}
