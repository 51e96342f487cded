-- The gzip suite on Limpa.
local jobs = {}

function jobs.dedupe(read)
  return read("orders.csv.gz"):removeDuplicates { groupKeys = "order_id" }
end

return jobs
