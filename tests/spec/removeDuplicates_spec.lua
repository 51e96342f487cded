local dr = require "limpa"
local support = require "support"

local function dedupe(text, options, reading)
  return support.csv(text, reading):removeDuplicates(options):toText()
end

describe("removeDuplicates", function()
  it("compares whole rows by their text, quoting and line ends aside", function()
    assert.equal(
      'a,b\n007,1.10\n7,1.10\n007,1.1\n"x,y",2\n',
      dedupe('a,b\n007,1.10\n7,1.10\n"007","1.10"\r\n007,1.1\n"x,y",2\n"x,y",2\n')
    )
  end)

  it("keeps the columns of a key apart", function()
    local text = 'a,b\n1,23\n12,3\n"x,y",z\nx,"y,z"\n,q\nq,\n'
    assert.equal(text, dedupe(text, { groupKeys = { "a", "b" } }))
  end)

  it("tells keys of every length apart", function()
    local lines = { "key" }
    for size = 1, 40 do
      lines[#lines + 1] = ("k"):rep(size)
      lines[#lines + 1] = ("k"):rep(size - 1) .. "\7"
    end
    local text = table.concat(lines, "\n") .. "\n"
    assert.equal(text, dedupe(text .. text:sub(5)))
  end)

  it("takes an accent typed two ways for one key", function()
    local text = "name,n\nJos\195\169,1\nJose\204\129,1\n"
    assert.equal("name,n\nJos\195\169,1\n", dedupe(text))
    assert.equal("name,n\nJos\195\169,1\n", dedupe(text, { groupKeys = "name" }))
  end)

  it("takes every way of writing a missing cell for the same, in whole rows", function()
    for _, blank in ipairs { " ", "  ", "\t", '" "', '"\n"', "\194\160", "\227\128\128" } do
      assert.equal("t,n\nx,1\n,1\n", dedupe("t,n\nx,1\n,1\n" .. blank .. ",1\n"))
    end
    for _, marker in ipairs { "NA", "-", " NA", '"N/A"', "#N/A", "null", "\\N", "None", " " } do
      assert.equal("t,n\nx,-1\nx,\n", dedupe("t,n\nx,-1\nx,\nx," .. marker .. "\n"))
    end
  end)

  it("ignores case and spaces only when asked", function()
    local text = "name\nAna Lima\nANA LIMA\n Ana  Lima \n"
    assert.equal(text, dedupe(text))
    assert.equal("name\nAna Lima\n Ana  Lima \n", dedupe(text, { ignoreCase = true }))
    assert.equal("name\nAna Lima\nANA LIMA\n", dedupe(text, { ignoreSpaces = true }))
  end)

  it("compares declared numbers by value, to the last digit", function()
    local long = "123456789012345678901234"
    local text = ("n\n1.10\n1.1\n11e-1\n%s\n%s.0\n%s5\n"):format(long, long, long)
    local schema = dr.schema():DOUBLE("n")
    assert.equal(("n\n1.10\n%s\n%s5\n"):format(long, long), dedupe(text, {}, { schema = schema }))
  end)

  it("keeps rows whose keys are all missing, unless they are to be equal", function()
    local text = "id,v\n1,a\n,b\nNA,c\n ,d\n1,e\n"
    assert.equal("id,v\n1,a\n,b\nNA,c\n ,d\n", dedupe(text, { groupKeys = "id" }))
    assert.equal("id,v\n1,a\n,b\n", dedupe(text, { groupKeys = "id", missingKeys = "equal" }))
  end)

  it("never lets a missing value or a stray win, in either direction", function()
    local text = "k,n\na,\na,lots\na,9\na,10\na,-2.5\n"
    for _, case in ipairs {
      { "n", "first", "-2.5" },
      { "n desc", "first", "10" },
      { "n", "last", "10" },
      { "n DESC", "LAST", "-2.5" },
    } do
      local options = { groupKeys = "k", sortKeys = case[1], keep = case[2] }
      assert.equal("k,n\na," .. case[3] .. "\n", dedupe(text, options))
    end
  end)

  it("orders numbers of any length exactly", function()
    local ascending = {
      "-1e400",
      "-123456789012345678902",
      "-123456789012345678901",
      "-1",
      "-0.001",
      "0",
      "1e-30",
      "0.1",
      "0.10000000000000001",
      "2",
      "999999999999999",
      "9007199254740992",
      "9007199254740993",
      "1e20",
      "100000000000000000001",
      ("9"):rep(1100),
      "1" .. ("0"):rep(1100),
    }
    for i = 2, #ascending do
      local low, high = ascending[i - 1], ascending[i]
      local text = ("k,n\na,%s\na,%s\nb,%s\nb,%s\n"):format(low, high, high, low)
      local reading = { schema = dr.schema():DOUBLE("n") }
      local function best(key)
        return dedupe(text, { groupKeys = "k", sortKeys = key }, reading)
      end
      assert.equal(("k,n\na,%s\nb,%s\n"):format(low, low), best "n")
      assert.equal(("k,n\na,%s\nb,%s\n"):format(high, high), best "n desc")
    end
  end)

  it("holds one long sort key for each set, however often it is beaten", function()
    local lines, long = { "k,v" }, ("long "):rep(60)
    for number = 30000, 10001, -1 do
      lines[#lines + 1] = "a," .. long .. number
    end
    local path = support.file("in.csv", table.concat(lines, "\n"))
    local script = "dr.read(arg[1]):removeDuplicates{groupKeys = 'k', sortKeys = 'v'}:write '-'"
    local run = support.limpa { "--memory", "4MB", support.file("job.lua", script), path }
    assert.equal("k,v\na," .. long .. "10001\n", run.stdout)
  end)

  it("finds a column that is itself named like a sort key", function()
    local text = "k,item,item desc\na,1,y\na,2,z\n"
    assert.equal(
      "k,item,item desc\na,1,y\n",
      dedupe(text, { groupKeys = "k", sortKeys = "item desc" })
    )
  end)

  it("refuses dates that could be ordered two ways", function()
    support.fails(function()
      dedupe("k,d\na,03/04/2021\na,04/03/2021\n", { groupKeys = "k", sortKeys = "d" })
    end, "dateFormat")
  end)

  it("names a mistyped option, mode or column at the caller's line", function()
    local data = support.csv "userID,n\n1,2\n"
    for words, options in pairs {
      ['"groupKeys"?'] = { groupkey = "n" },
      ['"last"?'] = { keep = "lsat" },
      ['"userID"?'] = { groupKeys = "usrID" },
      ["two columns"] = { countField = "n" },
    } do
      support.fails(function()
        data:removeDuplicates(options)
      end, "removeDuplicates_spec.lua:", words)
    end
  end)
end)

describe("removeDuplicates against a naive model", function()
  -- Whether `a` beats `b`, a row that came before it.
  local function beats(a, b, options)
    if #options.sortKeys == 0 then
      return options.keep == "last"
    end
    for _, key in ipairs(options.sortKeys) do
      local name, direction = key:match "(%a+) ?(%a*)"
      local x, y = a[name], b[name]
      if x and y and name == "price" then
        x, y = tonumber(x), tonumber(y)
      end
      if x ~= y then
        local descending = (direction == "desc") ~= (options.keep == "last")
        return x ~= nil and (y == nil or (x < y) ~= descending)
      end
    end
    return false
  end

  local function set_of(sets, row, options, names)
    local cells = {}
    for i, name in ipairs(options.groupKeys or names) do
      cells[i] = row[name] or ""
    end
    local is_unknown = options.groupKeys
      and options.missingKeys ~= "equal"
      and table.concat(cells) == ""
    local key = is_unknown and row or table.concat(cells, "\0")
    sets[key] = sets[key] or { size = 0, best = row }
    return sets[key]
  end

  local function model(input, options)
    local sets, kept, removed = {}, {}, {}
    for _, row in ipairs(input.rows) do
      local set = set_of(sets, row, options, input.names)
      set.size = set.size + 1
      set.best = beats(row, set.best, options) and row or set.best
    end
    for _, row in ipairs(input.rows) do
      local set = set_of(sets, row, options, input.names)
      local stays = set.best == row and (options.keep ~= "none" or set.size == 1)
      table.insert(stays and kept or removed, support.merge(row, { n = set.size }))
    end
    local names = support.merge(input.names, { [#input.names + 1] = options.countField })
    return support.csv(support.toCSV(names, kept)):toText(),
      support.csv(support.toCSV(names, removed)):toText()
  end

  it("gives the same survivors and duplicates", function()
    for seed = 1, 150 do
      local random = support.random(seed)
      local columns =
        { key = "key", note = "awkward", price = "decimal", word = "word", day = "date" }
      local input = support.randomTable(
        random,
        { columns = seed % 5 > 0 and columns or { key = "key", price = "boolean" } }
      )
      local options = { sortKeys = {}, keep = random:pick { "first", "last", "none" } }
      options.countField = random:chance(0.3) and "n" or nil
      if seed % 5 > 0 then
        options.groupKeys =
          random:pick { { "key" }, { "note" }, { "word", "key" }, { "key", "note" } }
        options.sortKeys = random:pick { {}, { "price" }, { "word desc", "price" }, { "day desc" } }
        options.missingKeys = random:pick { "distinct", "equal" }
      end
      local kept, removed = model(input, options)
      support.eachSetting(function()
        local result = support.csv(input.text):removeDuplicates(options)
        assert.equal(kept, result:toText(), "seed " .. seed)
        assert.equal(removed, result.duplicates:toText(), "seed " .. seed)
      end)
    end
  end)

  it("holds when the table outgrows the cache", function()
    local lines, expected, seen, random = { "k" }, { "k" }, {}, support.random(1)
    for i = 2, 60000 do
      local number = random:integer(1, 40000)
      lines[i] = (number % 2 == 0 and "a key that is long " or "k") .. number
      expected[#expected + 1], seen[number] = not seen[number] and lines[i] or nil, true
    end
    assert.equal(table.concat(expected, "\n") .. "\n", dedupe(table.concat(lines, "\n")))
  end)
end)
