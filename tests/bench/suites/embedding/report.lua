-- What a host program pays: scripts/bench --suite embedding [FIGURE...]
local lpeg = require "lpeg"
local now = require("limpa.core").milliseconds

local ROWS, RUNS = 100000, 7

local function median(values)
  table.sort(values)
  return values[math.ceil(#values / 2)]
end

-- The median milliseconds of each function. They take turns, and none inherits another's garbage.
local function race(...)
  local bodies, times = { ... }, {}
  for _ = 1, RUNS do
    for place, body in ipairs(bodies) do
      collectgarbage()
      collectgarbage()
      local start = now()
      body()
      times[place] = times[place] or {}
      table.insert(times[place], now() - start)
    end
  end
  for place, list in ipairs(times) do
    times[place] = median(list)
  end
  return table.unpack(times)
end

local function report(figure, format, ...)
  print(("| %s | %s |"):format(figure, format:format(...)))
end

local function items(count)
  local rows = {}
  for n = 1, count do
    local price = n * 7919 % 100000 / 100
    rows[n] = { id = n, name = "item " .. n, price = price, stock = n % 50, rare = n % 9 == 0 }
  end
  return rows
end

local function with_file(data, body)
  local path = os.tmpname()
  data:write(path, { format = "csv" })
  body(function()
    return dr.readDelimitedText { source = path }
  end)
  os.remove(path)
end

local figures = {}

function figures.tables()
  local rows = items(ROWS)
  local ours, by_pairs, by_name = race(function()
    return dr.fromRows(rows):toRows()
  end, function()
    local copies = {}
    for n, row in ipairs(rows) do
      local copy = {}
      for name, value in pairs(row) do
        copy[name] = value
      end
      copies[n] = copy
    end
    return copies
  end, function()
    local copies = {}
    for n, r in ipairs(rows) do
      copies[n] = { id = r.id, name = r.name, price = r.price, stock = r.stock, rare = r.rare }
    end
    return copies
  end)
  local format = "%.0f ms: %.2fx a loop with `pairs`, %.1fx one that names the fields"
  report("`fromRows`, `toRows`, 100,000 rows of 5", format, ours, ours / by_pairs, ours / by_name)
end

function figures.small()
  local rows, options = items(10), { groupKeys = "id" }
  local time = race(function()
    for _ = 1, 1000 do
      dr.fromRows(rows):removeDuplicates(options):toRows()
    end
  end)
  report("`fromRows`, `removeDuplicates`, `toRows`, 10 rows", "%.0f µs", time)
end

function figures.require()
  local script = "package.cpath = %q; local t = os.clock() require 'limpa' print(os.clock() - t)"
  local command = ('lua5.4 -e "%s"'):format(
    script:format(arg[-1]:gsub("[^/]*$", "?.so", 1)):gsub('"', "'")
  )
  local times = {}
  for run = 1, 5 * RUNS do
    local child = assert(io.popen(command))
    times[run] = child:read "n" * 1000
    child:close()
  end
  report('`require "limpa"` in a new process', "%.1f ms", median(times))
end

-- RFC 4180 into the same rows: values by name, and numbers as numbers.
local function parse_with_lpeg(text)
  local quoted = '"' * lpeg.Cs(((1 - lpeg.P '"') + lpeg.P '""' / '"') ^ 0) * '"'
  local field = quoted + lpeg.C((1 - lpeg.S ',"\r\n') ^ 0)
  local record = lpeg.Ct(field * ("," * field) ^ 0) * (lpeg.P "\r" ^ -1 * "\n")
  local records, rows = lpeg.Ct(record ^ 0):match(text), {}
  local names = records[1]
  for n = 2, #records do
    local fields, row = records[n], {}
    for place = 1, #names do
      row[names[place]] = tonumber(fields[place]) or fields[place]
    end
    rows[n - 1] = row
  end
  return rows
end

function figures.csv()
  local text = dr.fromRows(items(ROWS)):toText()
  local ours, theirs = race(function()
    assert(#dr.readDelimitedText({ text = text }):toRows() == ROWS)
  end, function()
    assert(#parse_with_lpeg(text) == ROWS)
  end)
  report("CSV text to 100,000 Lua rows", "%.0f ms: %.1fx as fast as LPeg", ours, theirs / ours)
end

function figures.callback()
  local columns = {}
  for place = 1, 30 do
    local values = {}
    for n = 1, ROWS do
      values[n] = n * place % 1000
    end
    columns["c" .. place] = values
  end
  with_file(dr.fromColumns(columns), function(read)
    local function compute(row)
      return row.c3 * row.c17
    end
    local rows = read():toRows()
    local ours, plain = race(function()
      return read():deriveFields({ derivedFields = { { "product", compute } } }):count()
    end, function()
      local products = {}
      for n = 1, #rows do
        products[n] = compute(rows[n])
      end
      return products
    end)
    local format = "%.0f ns a row, reading included: %.1fx a loop over tables"
    report("a function of 2 columns in 30", format, ours * 1e6 / ROWS, ours / plain)
  end)
end

local function report_steps(figure, times)
  table.sort(times)
  local format = "%d steps; 99 in 100 within %.1f ms, the longest %.1f ms"
  report(figure, format, #times, times[math.ceil(#times * 0.99)], times[#times])
end

-- Making the plan and starting it count as the first step.
local function time_steps(read, times)
  local start = now()
  local run = read():removeDuplicates({ groupKeys = "id" }):sort({ sortKeys = "price" }):start()
  repeat
    times[#times + 1] = now() - start
    start = now()
  until run:step(2)
  times[#times + 1] = now() - start
  run:result():close()
end

function figures.steps()
  with_file(dr.fromRows(items(10 * ROWS)), function(read)
    for threads = 2, 1, -1 do
      local times = {}
      dr.configure { threads = threads }
      for _ = 1, RUNS do
        collectgarbage()
        assert(("x"):rep(1e4)) -- the next large block pays for malloc's tidying of what was freed
        time_steps(read, times)
      end
      report_steps("`step(2)`: read, dedupe, sort 1,000,000 rows, threads = " .. threads, times)
    end
  end)
end

print "| figure | measured |\n|---|---|"
for _, name in
  ipairs(arg[1] and arg or { "tables", "small", "require", "csv", "callback", "steps" })
do
  assert(figures[name], "no such figure: " .. name)()
end
