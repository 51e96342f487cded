-- Slow, plain statistics over rows of strings, for specs to compare Limpa with.
local assert = require "luassert"

local naive = {}

local function present(rows, column)
  local values = {}
  for _, row in ipairs(rows) do
    values[#values + 1] = row[column]
  end
  return values
end

function naive.less(a, b)
  if tonumber(a) and tonumber(b) then
    return tonumber(a) < tonumber(b)
  end
  return a < b
end

local function greater(a, b)
  return naive.less(b, a)
end

local function sum(values)
  local total = 0
  for _, value in ipairs(values) do
    total = total + tonumber(value)
  end
  return total
end

local function variance(values)
  local mean, squares = sum(values) / #values, 0
  for _, value in ipairs(values) do
    squares = squares + (tonumber(value) - mean) ^ 2
  end
  return #values > 1 and squares / (#values - 1) or nil
end

local function percentile(values, fraction)
  table.sort(values, naive.less)
  local place = (#values - 1) * fraction + 1
  local low, high = tonumber(values[math.floor(place)]), tonumber(values[math.ceil(place)])
  return low + (high - low) * (place % 1)
end

local function frequencies(values)
  local counts, distinct = {}, {}
  for _, value in ipairs(values) do
    distinct[#distinct + 1] = not counts[value] and value or nil
    counts[value] = (counts[value] or 0) + 1
  end
  return counts, distinct
end
naive.frequencies = frequencies

local function mode(values)
  local counts, distinct = frequencies(values)
  table.sort(distinct, function(a, b)
    return counts[a] > counts[b] or counts[a] == counts[b] and naive.less(a, b)
  end)
  return distinct[1]
end

local function best(rows, column, by, beats)
  local winner
  for _, row in ipairs(rows) do
    if row[column] and row[by] and (not winner or beats(row[by], winner[by])) then
      winner = row
    end
  end
  return winner and winner[column]
end

-- stylua: ignore
local ofValues = {
  sum = sum, variance = variance, mode = mode, percentile = percentile,
  avg = function(values) return sum(values) / #values end,
  median = function(values) return percentile(values, 0.5) end,
  stddev = function(values) return variance(values) and math.sqrt(variance(values)) end,
  first = function(values) return values[1] end,
  last = function(values) return values[#values] end,
  string_agg = table.concat,
}

-- A picked value is a string, and a computed one a number.
function naive.aggregate(name, rows, column, argument)
  local values = present(rows, column)
  if name == "count" then
    return column == "*" and #rows or #values
  elseif name == "count distinct" then
    return #select(2, frequencies(values))
  elseif name:find "^min" or name:find "^max" then
    return best(rows, column, argument or column, name:find "^min" and naive.less or greater)
  end
  return #values > 0 and ofValues[name](values, argument) or nil
end

-- Calls on the columns `x` (decimals), `n` (integers), `k` (keys) and `d` (dates): the text of
-- each, and what naive.aggregate takes.
naive.calls = {
  { "count(*)", "count", "*" },
  { "count(x)", "count", "x" },
  { "count(distinct n)", "count distinct", "n" },
  { "sum(x)", "sum", "x" },
  { "avg(x)", "avg", "x" },
  { "min(x)", "min", "x" },
  { "max(d)", "max", "d" },
  { "max(k)", "max", "k" },
  { "median(x)", "median", "x" },
  { "percentile(n, 0.875)", "percentile", "n", 0.875 },
  { "mode(n)", "mode", "n" },
  { "mode(k)", "mode", "k" },
  { "variance(x)", "variance", "x" },
  { "stddev(n)", "stddev", "n" },
  { "first(x)", "first", "x" },
  { "last(k)", "last", "k" },
  { "min_by(x, n)", "min_by", "x", "n" },
  { "max_by(k, d)", "max_by", "k", "d" },
  { "string_agg(k, '; ')", "string_agg", "k", "; " },
}

naive.columns = { id = "id", g = "key", k = "key", x = "decimal", n = "integer", d = "date" }

-- The rows of each value of `column`, in order of first appearance, and the same by that value.
function naive.groups(rows, column)
  local groups, byKey = {}, {}
  for _, row in ipairs(rows) do
    local key = row[column] or ""
    if not byKey[key] then
      byKey[key] = {}
      groups[#groups + 1] = byKey[key]
    end
    table.insert(byKey[key], row)
  end
  return groups, byKey
end

-- A dataset's rows as strings. No cell may hold a comma.
function naive.rows(data)
  local names, rows = nil, {}
  for line in data:toText():gmatch "([^\n]*)\n" do
    local cells, place = {}, 0
    for cell in (line:gsub('^""', "") .. ","):gmatch "([^,]*)," do
      place = place + 1
      cells[names and names[place] or place] = cell ~= "" and cell or nil
    end
    rows[#rows + 1] = names and cells or nil
    names = names or cells
  end
  return rows
end

-- Asserts that a dataset has these rows: strings exactly, and numbers nearly.
function naive.check(expected, data, context)
  local actual = naive.rows(data)
  for place, row in ipairs(expected) do
    for name, value in pairs(row) do
      local got = tonumber((actual[place] or {})[name] or "")
      if type(value) == "number" and got and math.abs(got - value) < 1e-9 then
        actual[place][name] = value
      end
    end
  end
  assert.same(expected, actual, context)
end

return naive
