-- A name reaches C as a string that ends at a NUL, so "a\0b" must never pass for "a".
local dr = require "limpa"
local support = require "support"

local BAD = "a\0b"

describe("a NUL in a name", function()
  local data = support.csv "a,n\nx,1\n"
  local function fill(rule)
    return { rules = { support.merge({ column = "a", action = "fillForward" }, rule) } }
  end

  local calls = {
    { "addSequence", { field = "z\0b" } },
    { "clusterDuplicates", { fieldNames = BAD } },
    { "clusterDuplicates", { idField = BAD } },
    { "clusterValues", { field = BAD } },
    { "column", BAD },
    { "columnsToRows", { fieldNames = BAD } },
    { "columnsToRows", { fieldNames = "n", keyField = "z\0b" } },
    { "dataQualityAnalyzer", { tests = { { field = BAD, required = true } } } },
    { "deriveFields", { derivedFields = "`a\0b` as z" } },
    { "deriveFields", { derivedFields = "1 as `a\0b`" } },
    { "deriveFields", { derivedFields = { { BAD, tostring } } } },
    { "deriveFields", { derivedFields = "rank() over (order by `a\0b`) as z" } },
    { "fillClean", fill { column = BAD } },
    { "fillClean", fill { column = BAD, action = "trimWhitespace" } },
    { "fillClean", fill { groupKeys = BAD } },
    { "group", { groupKeys = BAD, aggregations = "count(*) as z" } },
    { "group", { aggregations = "max(`a\0b`) as z" } },
    { "indexStrings", { inputColumns = BAD } },
    { "nestFields", { lists = BAD } },
    { "remapFields", { rename = { [BAD] = "z" } } },
    { "removeDuplicates", { countField = "z\0b" } },
    { "replaceMissingValues", { replaceSpecifications = { dr.ReplaceSpecification.freq(BAD) } } },
    { "rowsToColumns", { pivotKey = BAD, valueField = "n" } },
    { "rowsToColumns", { pivotKey = "a", valueField = "n", pivotValues = { { "x", BAD } } } },
    { "selectFields", { fieldNames = BAD } },
    { "sort", { sortKeys = BAD } },
    { "sort", { sortKeys = BAD .. " desc" } },
    { "splitField", { field = "a", separator = " ", into = { BAD, "z" } } },
    { "toRows", { key = BAD } },
    { "unionAll", { sourceField = "z\0b" } },
  }
  for place, call in ipairs(calls) do
    it(("is refused by %s (%d)"):format(call[1], place), function()
      support.fails(function()
        data[call[1]](data, call[2])
      end, "NUL")
    end)
  end

  it("is refused in a reader's options, and in a function of the row", function()
    local nullValues, schema = { [BAD] = "x" }, dr.schema():INT(BAD)
    for _, options in ipairs { { nullValues = nullValues }, { schema = schema } } do
      support.fails(function()
        support.csv("a\n1\n", options)
      end, "NUL")
    end
    support.fails(function()
      local function predicate(row)
        return row[BAD]
      end
      data:filterRows({ predicate = predicate }):count()
    end, "NUL")
  end)

  it("is refused where a value would become a name", function()
    support.fails(function()
      support.csv("k,n\na\0b,1\n"):rowsToColumns { pivotKey = "k", valueField = "n" }
    end, "NUL")
    local path = support.file "a.xlsx"
    support.csv("a\na\0b\n1\n"):write(path)
    support.fails(function()
      dr.read(path, { range = "A2:A3" })
    end, "NUL")
  end)

  it("is refused in a database's table or query", function()
    local path = support.file "a.db"
    data:write(path)
    for _, options in ipairs { { table = BAD }, { query = "select * from a\0 where n > 1" } } do
      support.fails(function()
        dr.read(path, options)
      end, "NUL")
    end
  end)
end)
