-- Running a dataset into memory, and asking what was rejected on the way to one.
local core = require "limpa.core"
local plan = require "limpa.plan"

local caching = {}

---The rows rejected on the way to `data`, those before any cache included.
---@param data limpa.Dataset
---@return limpa.Dataset
function caching.rejects(data)
  local inputs = {}
  plan.walk(data, function(_, details)
    inputs[#inputs + 1] = details.rejects
  end)
  inputs[#inputs + 1] = data
  return plan.node("journal", { of = "rejects", step = "rejects" }, inputs)
end

---The roots of a run that caches `data`. Its rejects are kept too, as the source may not last.
---@param data limpa.Dataset
---@return limpa.Dataset[]
function caching.roots(data)
  plan.check(core.settle(data))
  local options = { step = "cache", settled = true }
  return {
    plan.node("collect", options, { data }),
    plan.node("collect", options, { caching.rejects(data) }),
  }
end

---The details of a dataset whose rows Limpa holds.
---@param step? string
---@return limpa.Details
function caching.details(step)
  return { operator = "stored", options = { step = step }, inputs = {} }
end

---The cached dataset, from a finished run of those roots.
---@param run limpa.CoreRun
---@param roots limpa.Dataset[]
---@return limpa.Dataset
function caching.result(run, roots)
  local details = caching.details "cache"
  details.dialect = require("limpa.delimited").find_dialect(roots[1])
  details.rejects = plan.check(run:collected(2, caching.details()))
  return plan.check(run:collected(1, details))
end

return caching
