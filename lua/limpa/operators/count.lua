local plan = require "limpa.plan"

---@type limpa.Declaration
return {
  topic = "Running",
  summary = "Runs the plan and counts its rows. `#data` does the same.",
  returns = "integer",
  example = [[print(dr.readDelimitedText{text = "n\n1\n2\n"}:count())]],
  build = function(data)
    return plan.run({ data }, function(run)
      return run:rows(1)
    end)
  end,
}
