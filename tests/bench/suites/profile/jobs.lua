-- The profile suite on Limpa. It makes the whole profile, and writes the part that the peers make.
local jobs = {}

-- stylua: ignore
local SHARED = {
  "field", "missing", "distinct", "min", "max", "mode", "mean", "q1", "median", "q3", "stddev",
  "padded", "duplicateRows",
}

function jobs.profile(read)
  return read("orders.csv"):summaryStatistics():selectFields { fieldNames = SHARED }
end

return jobs
