-- The office suite on Limpa. The workbook has 500,000 rows, and the others a million.
local jobs = {}

function jobs.from_excel(read)
  return read "orders.xlsx"
end

function jobs.from_database(read)
  return read "orders.sqlite"
end

function jobs.to_sqlite(read)
  return read "orders.csv"
end

return jobs
