-- The main suite on Limpa, with default settings and no schemas, as a user would write it.
local Spec = dr.ReplaceSpecification

local jobs = {}

function jobs.dedupe_keys(read)
  return read("ratings.csv"):removeDuplicates { groupKeys = "userID", sortKeys = "timestamp" }
end

function jobs.dedupe_rows(read)
  return read("orders.csv"):removeDuplicates()
end

function jobs.impute(read)
  return read("sensors.csv"):replaceMissingValues {
    replaceSpecifications = {
      Spec.mean("temp"),
      Spec.median("humidity"),
      Spec.min("pressure"),
      Spec.max("wind"),
      Spec.constant("rain", 0),
      Spec.freq("state"),
    },
  }
end

function jobs.fillclean(read)
  return read("orders.csv"):fillClean {
    rules = {
      { column = "__all__", action = "trimWhitespace" },
      { column = "email", action = "toLowerCase" },
      { column = "paid", action = "toNumber" },
      { column = "ordered", action = "toDate", dateFormat = "MM/DD/YYYY" },
      { column = "city", action = "fillForward" },
      { column = "note", action = "fillDefault", value = "none" },
      { column = "paid", action = "dropNulls" },
    },
  }
end

function jobs.derive(read)
  return read("orders.csv")
    :filterRows { predicate = "qty >= 3 and category <> 'kids'" }
    :deriveFields { derivedFields = "round(price * qty, 2) as total" }
end

function jobs.group(read)
  return read("orders.csv"):group {
    groupKeys = "customer_id",
    aggregations = "count(*) as orders, sum(qty) as items, avg(price) as mean_price",
  }
end

function jobs.join(read)
  return read("orders.csv"):join(
    read("customers.csv"),
    { joinKeys = "customer_id", joinMode = "LEFT_OUTER" }
  )
end

function jobs.sort(read)
  return read("orders.csv"):sort { sortKeys = { "category", "price desc" } }
end

function jobs.top_k(read)
  return read("ratings.csv"):sort {
    groupKeys = "movieID",
    sortKeys = "timestamp desc",
    limit = 3,
    rankField = "place",
  }
end

function jobs.pivot(read)
  return read("orders.csv"):rowsToColumns {
    groupKeys = "customer_id",
    pivotKey = "category",
    valueField = "qty",
    aggregation = "sum",
    pivotValues = { "books", "games", "garden", "home", "kids", "music", "sport", "tools" },
  }
end

function jobs.unpivot(read)
  return read("sensors.csv"):columnsToRows {
    groupKeys = "id",
    fieldNames = { "temp", "humidity", "pressure", "wind", "rain" },
    keyField = "measure",
    valueField = "value",
  }
end

function jobs.index(read)
  return read("orders.csv"):indexStrings { inputColumns = { "category", "zip" } }
end

function jobs.jsonl(read)
  return read("orders.jsonl"):removeDuplicates { groupKeys = "order_id" }
end

return jobs
