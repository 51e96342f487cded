-- How fast one table is read, and copied, when it is saved in different ways: megabytes for each
-- second of processor time on one thread. Arguments choose among the forms.
local ROWS, REPEATS, RUNS = 10000, 50, 5

local LATIN = { "Ana Diaz", "Bo Chen", "Cyril Novak", "Dara Okafor", "Hana Sato", "Nils Berg" }
local CYRILLIC = {
  "Анна Орлова",
  "Борис Ким",
  "Вера Лосева",
  "Глеб Юдин",
  "Дина Маслова",
}

local function cells(row, names)
  local name = names[row * 7 % #names + 1]
  return {
    tostring(1000000 + row * 7919 % 1000003),
    name,
    ("user%d@example.com"):format(row * 31 % 99991),
    names[row % #names + 1],
    tostring(row % 19 + 1),
    ("%.2f"):format(row * 37 % 50000 / 100),
    ("2024-%02d-%02d"):format(row % 12 + 1, row % 28 + 1),
    row % 3 == 0 and "leave at door" or "",
  }
end

local function with_inch_marks(row, number)
  row[#row] = number % 100 == 0 and 'a 3" pipe' or row[#row]
end

local forms = {
  { name = "plain" },
  { name = "quoted", separator = '","', before = '"', after = '"\n' },
  { name = "crlf", after = "\r\n" },
  { name = "cyrillic", names = CYRILLIC },
  { name = "inch_marks", change = with_inch_marks },
  { name = "semicolons", separator = ";" },
  { name = "long_separator", separator = "::" },
  { name = "padded", separator = ", " },
  { name = "cr", after = "\r" },
}

local function line(form, row)
  return (form.before or "") .. table.concat(row, form.separator or ",") .. (form.after or "\n")
end

-- Gives the file's size in megabytes.
local function generate(form, path)
  local lines = {}
  for number = 1, ROWS do
    local row = cells(number, form.names or LATIN)
    if form.change then
      form.change(row, number)
    end
    lines[number] = line(form, row)
  end
  local file, body = assert(io.open(path, "wb")), table.concat(lines)
  assert(file:write(line(form, { "id", "name", "email", "agent", "qty", "price", "day", "note" })))
  for _ = 1, REPEATS do
    assert(file:write(body))
  end
  assert(file:close())
  return #body * REPEATS / 1e6
end

local function least_seconds(job)
  local least = math.huge
  for _ = 1, RUNS do
    local start = os.clock()
    job()
    least = math.min(least, os.clock() - start)
  end
  return least
end

local function measure(form)
  local path = os.tmpname()
  local megabytes = generate(form, path)
  local reading = least_seconds(function()
    assert(dr.read(path, { format = "csv" }):count() == ROWS * REPEATS)
  end)
  local copying = least_seconds(function()
    dr.read(path, { format = "csv" }):write("/dev/null", { format = "csv" })
  end)
  os.remove(path)
  return megabytes / reading, megabytes / copying
end

local wanted = { plain = true }
for _, name in ipairs(arg) do
  wanted[name] = true
end

dr.configure { threads = 1, onNotice = function() end }
print "| form | read, MB/s | of plain | read and written, MB/s |\n|---|---|---|---|"
local plain
for _, form in ipairs(forms) do
  if wanted[form.name] or #arg == 0 then
    local reading, copying = measure(form)
    plain = plain or reading
    print(("| %s | %.0f | %.2f | %.0f |"):format(form.name, reading, reading / plain, copying))
  end
end
