-- The shapes suite on Limpa: simple jobs, on input that is unusual in one way each.
local jobs = {}

local function derive(data)
  return data
    :filterRows { predicate = "qty >= 3 and category <> 'kids'" }
    :deriveFields { derivedFields = "round(price * qty, 2) as total" }
end

local function totals(data, key)
  return data:group { groupKeys = key, aggregations = "count(*) as n, sum(value) as amount" }
end

local function clean(data, columns, action)
  local rules = {}
  for place, column in ipairs(columns) do
    rules[place] = { column = column, action = action }
  end
  return data:fillClean { rules = rules }
end

function jobs.rows_1000(read)
  return derive(read "small.csv")
end

jobs.rows_1000_with_start = jobs.rows_1000

function jobs.rows_50_million(read)
  return totals(read "tall.csv", "key")
end

function jobs.columns_500(read)
  return clean(read "wide.csv", { "__all__" }, "fillForward")
end

function jobs.long_text(read)
  return clean(read "long_text.csv", { "body" }, "toLowerCase"):removeDuplicates {
    groupKeys = "body",
  }
end

function jobs.non_ascii_case(read)
  return clean(read "non_ascii.csv", { "name", "town" }, "toUpperCase")
end

function jobs.non_ascii_keys(read)
  return read("non_ascii.csv"):removeDuplicates { groupKeys = { "name", "town" } }
end

function jobs.all_quoted(read)
  return derive(read "quoted.csv")
end

for _, key in ipairs { "distinct", "equal", "skewed" } do
  jobs["keys_" .. key] = function(read)
    return totals(read "keys.csv", key)
  end
end

function jobs.keys_long(read)
  return read("links.csv"):removeDuplicates { groupKeys = "link" }
end

function jobs.sort_long(read)
  return read("links.csv"):sort { sortKeys = "link" }
end

function jobs.sort_sorted(read)
  return read("keys.csv"):sort { sortKeys = "rising" }
end

function jobs.sort_reversed(read)
  return read("keys.csv"):sort { sortKeys = "rising desc" }
end

for suffix, column in pairs { [""] = "x", _far = "far" } do
  local function summarise(read, aggregations)
    return read("doubles.csv"):group { groupKeys = "key", aggregations = aggregations }
  end
  jobs["doubles_sum" .. suffix] = function(read)
    return summarise(read, ("sum(%s) as total, avg(%s) as mean"):format(column, column))
  end
  jobs["doubles_median" .. suffix] = function(read)
    return summarise(read, ("median(%s) as median"):format(column))
  end
  jobs["doubles_sort" .. suffix] = function(read)
    return read("doubles.csv"):sort { sortKeys = column }
  end
  jobs["doubles_arithmetic" .. suffix] = function(read)
    return read("doubles.csv"):deriveFields { derivedFields = column .. " * y + x / 3 as total" }
  end
end

function jobs.pipe()
  return derive(dr.read "-")
end

function jobs.one_thread(read)
  dr.configure { threads = 1 }
  return derive(read "orders.csv")
end

function jobs.ten_steps(read)
  local sold = read("orders.csv"):removeDuplicates { groupKeys = "order_id" }
  sold = clean(clean(sold, { "name" }, "trimWhitespace"), { "email" }, "toLowerCase")
  return derive(clean(sold, { "city" }, "dropNulls"))
    :join(read "customers.csv", { joinKeys = "customer_id" })
    :remapFields { rename = { manager = "agent" } }
    :removeFields { fieldNames = { "note", "paid" } }
    :sort { sortKeys = "order_id" }
end

return jobs
