local dr = require "limpa"
local support = require "support"

local csv, text, fails = support.csv, support.text, support.fails

local function trim(data)
  return data:fillClean { rules = { column = "__all__", action = "trimWhitespace" } }
end

local function counts(data)
  return text(
    data:report():selectFields { fieldNames = { "step", "rowsIn", "rowsOut", "cellsChanged" } }
  ):match "\n(.*)"
end

local function changes(data)
  return text(data:changes():removeFields { fieldNames = "source" }):match "\n(.*)"
end

describe("report", function()
  it("counts each step", function()
    local data = trim(csv "a\n x\nx\ny\n"):removeDuplicates()
    assert.equal(
      "readDelimitedText,3,3,0\nfillClean trimWhitespace,3,3,1\nremoveDuplicates,3,2,0\n",
      counts(data)
    )
  end)

  it("gives one row for each call, however many nodes it takes", function()
    local data = csv("a\n1\n2\n2\n3\n")
      :filterRows({ predicate = "count(*) over (partition by a + 0) = 1" })
      :filterRows({ predicate = "a > 0" })
      :deriveFields({
        derivedFields = {
          "a",
          function(row)
            return row.a * row.a
          end,
        },
      })
      :group { aggregations = "sum(a + 1) * 2 as s" }
    assert.equal(
      "readDelimitedText,4,4,0\nfilterRows,4,2,0\nfilterRows,2,2,0\nderiveFields,2,2,1\ngroup,2,1,0\n",
      counts(data)
    )
  end)

  it("is not cut short by a limit", function()
    support.eachSetting(function()
      local data = trim(csv("a\n" .. (" x\n"):rep(300))):limitRows { count = 2 }
      assert.equal(
        "readDelimitedText,300,300,0\nfillClean trimWhitespace,300,300,300\nlimitRows,300,2,0\n",
        counts(data)
      )
    end)
  end)

  it("counts rejects and matches, and names the files", function()
    local path = support.file("a.csv", "k,v\n1,a\n2,b,c\n3,d\n")
    local rows =
      dr.read(path, { onError = "reject" }):join(csv "k\n3\n", { joinKeys = "k" }):report():toRows()
    assert.same(
      { path, 3, 1, 2 },
      { rows[1].source, rows[1].rowsIn, rows[1].rowsRejected, rows[1].rowsOut }
    )
    assert.same(
      { "join", 2, 1, 1 },
      { rows[3].step, rows[3].rowsIn, rows[3].rowsMatched, rows[3].rowsOut }
    )
  end)

  it("remembers the steps before a cache", function()
    local data = trim(csv "a\n x\nx\n"):cache():removeDuplicates()
    assert.equal(
      "readDelimitedText,2,2,0\nfillClean trimWhitespace,2,2,1\ncache,2,2,0\nremoveDuplicates,2,1,0\n",
      counts(data)
    )
  end)
end)

describe("changes", function()
  it("lists cells and removed rows by their lines", function()
    local data = trim(csv "a,b\nz,1\n x,2\nx,2\n"):sort({ sortKeys = "a" }):removeDuplicates()
    assert.equal('3,a, x,x,fillClean trimWhitespace\n4,,"x,2",,removeDuplicates\n', changes(data))
  end)

  it("sees past a cache that kept them or had none, and refuses to guess otherwise", function()
    local data, expected = csv "a\n x\n", "2,a, x,x,fillClean trimWhitespace\n"
    assert.equal(expected, changes(trim(data:cache())))
    assert.equal(expected, changes(trim(data):cache({ changes = true }):cache { changes = true }))
    fails(function()
      trim(data):cache():cache():changes()
    end, "cache{changes = true}")
  end)

  local function rule(column, action, value, more)
    return function(data)
      return data:fillClean {
        rules = support.merge({ column = column, action = action, value = value }, more),
      }
    end
  end

  local function call(name, options)
    return function(data)
      return data[name](data, options)
    end
  end

  local STEPS = {
    trim,
    rule("t", "toUpperCase"),
    rule("t", "fillDefault", "?"),
    rule("t", "fillForward"),
    rule("n", "fillBackward"),
    rule("n", "dropNulls"),
    rule("t", "nullIf", "b"),
    rule("t", "recode", { a = "c" }),
    rule("t", "toNumber", nil, { onError = "null" }),
    rule("m", "toNumber", nil, { onError = "reject" }),
    call("replaceMissingValues", { replaceSpecifications = dr.ReplaceSpecification.median "n" }),
    call(
      "replaceMissingValues",
      { replaceSpecifications = dr.ReplaceSpecification.interpolate "n" }
    ),
    call("removeDuplicates", { groupKeys = { "t", "n" }, keep = "last" }),
    call("filterRows", { predicate = "n is null or n <> 2" }),
    call("deriveFields", { derivedFields = "n + 1 as n" }),
    call("deriveFields", {
      derivedFields = {
        "t",
        function(row)
          return row.n
        end,
      },
    }),
    call("splitField", { field = "m", separator = " ", into = "m" }),
    call("sort", { sortKeys = "n desc" }),
    call("sort", { sortKeys = "n", groupKeys = "t", limit = 4 }),
    call("limitRows", { skip = 1, count = 25 }),
    call("sampleRandomRows", { ratio = 0.8, seed = 1 }),
    call("sampleRandomRows", { count = 20, seed = 1 }),
    call("splitRows", { ratio = 0.8, seed = 2 }),
    call("cache", { changes = true }),
    function(data)
      return data:join(csv "n\n1\n2\n3\n4\n", { joinKeys = "n" })
    end,
    function(data)
      return data:dataQualityAnalyzer({ tests = { field = "n", range = { max = 3 } } }).clean
    end,
  }

  local function lines_of(data)
    local lines = {}
    for line in text(data):gmatch "\n([^\n]+)" do
      local cells = {}
      for cell in (line .. ","):gmatch "([^,]*)," do
        cells[#cells + 1] = cell
      end
      lines[#lines + 1] = cells
    end
    return lines
  end

  -- Applies the log to the input, whose first column is each row's line.
  local function replay(input, log)
    local rows, places, cells = {}, { t = 2, n = 3, m = 4 }, 0
    for _, row in ipairs(lines_of(input)) do
      rows[row[1]] = row
    end
    for _, change in
      ipairs(lines_of(log:selectFields { fieldNames = { "line", "field", "after", "before" } }))
    do
      local row, place = assert(rows[change[1]]), places[change[2]]
      if place then
        assert.equal(change[4], row[place])
        row[place], cells = change[3], cells + 1
      else
        assert.equal('"' .. table.concat(row, ",") .. '"', table.concat(change, ",", 4))
        rows[change[1]] = nil
      end
    end
    return rows, cells
  end

  it("turn the input into the output, and agree with the report", function()
    support.eachSetting(function(settings)
      for seed = 1, 40 do
        math.randomseed(seed * settings.batchBytes + settings.threads)
        local function pick(list)
          return list[math.random(#list)]
        end
        local lines = { "line,t,n,m" }
        for line = 2, 40 do
          local cells = { pick { "a", " a", "b ", "", "7" }, pick { "1", "2", "3", "5", "" } }
          lines[line] = ("%d,%s,%s,%s"):format(
            line,
            cells[1],
            cells[2],
            pick { "1 kg", "02", "x", "3" }
          )
        end
        local input = csv(table.concat(lines, "\n"))
        local output = input
        for _ = 1, 5 do
          output = pick(STEPS)(output)
        end
        local rows, cells = replay(input, output:changes())
        for _, row in ipairs(lines_of(output)) do
          assert.same(rows[row[1]], row)
          rows[row[1]] = nil
        end
        assert.is_nil(next(rows))
        local flowing
        for _, step in ipairs(output:report():toRows()) do
          if not flowing or step.step ~= "readDelimitedText" then
            assert.equal(flowing or 39, step.rowsIn)
            flowing, cells = step.rowsOut, cells - step.cellsChanged
          end
        end
        assert.same({ output:count(), 0 }, { flowing, cells })
      end
    end)
  end)
end)

describe("diff", function()
  local function diff(old, new, keys)
    return text(dr.diff(csv(old), csv(new), { joinKeys = keys or "id" }))
  end

  it("lists changed cells, then removed and added rows", function()
    support.eachSetting(function()
      assert.equal(
        'id,change,field,before,after\n1,changed,a,1.10,1.1\n1,changed,b,,y\n2,removed,,"2,p,q",\n4,added,,,"z,4,w"\n',
        diff("id,a,b\n1,1.10,\n2,p,q\n3,r,s\n", "b,id,a\nz,4,w\ns,3,r\ny,1,1.1\n")
      )
    end)
  end)

  it("finds nothing between a table and itself, even where a key is missing", function()
    local data = "a,b,v\n1,,x\n,,y\n1,2,z\n"
    assert.equal("a,b,change,field,before,after\n", diff(data, data, { "a", "b" }))
  end)

  it("takes a column that one table lacks as empty, and keeps its own names free", function()
    assert.equal(
      "field,change,field_diff,before,after\n1,changed,old,x,\n1,changed,new,,y\n",
      diff("field,old\n1,x\n", "Field,new\n1,y\n", "field")
    )
  end)

  it("pairs rows by number if there are no keys", function()
    assert.equal(
      "row,change,field,before,after\n2,changed,v,y,z\n3,added,,,w\n",
      diff("v\nx\ny\n", "v\nx\nz\nw\n", {})
    )
  end)

  it("compares with an empty table", function()
    local data = csv "id,v\n1,x\n"
    support.contains(text(dr.diff(dr.fromRows {}, data, { joinKeys = "id" })), '1,added,,,"1,x"')
    support.contains(text(dr.diff(data, dr.fromRows {}, { joinKeys = "id" })), '1,removed,,"1,x",')
  end)

  it("refuses a repeated key", function()
    fails(function()
      diff("id\n1\n1\n", "id\n1\n")
    end, "line 3", "line 2", "keys that identify a row")
  end)
end)
