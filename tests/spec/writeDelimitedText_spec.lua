local dr = require "limpa"
local support = require "support"

local csv, fails = support.csv, support.fails

local function writes(text, options, expected)
  support.eachSetting(function()
    assert.equal(expected, csv(text):toText(options))
  end)
end

describe("writeDelimitedText", function()
  it("quotes only where needed, or everywhere", function()
    writes('"a","b"\r\n"1","x;y"\r\n', nil, "a,b\n1,x;y\n")
    writes("a,b\n1,x;y\n", { fieldSeparator = ";", fieldDelimiter = "'" }, "a;b\n1;'x;y'\n")
    writes("a,b\n1,\n", { quoteAll = true, header = false, recordSeparator = "\r" }, '"1",""\r')
    writes("a,b\nx:,y\n", { fieldSeparator = "::" }, 'a::b\n"x:"::y\n')
  end)

  it("guards rows that would be skipped, and no others", function()
    writes('a\n""\n" "\nx\n', nil, 'a\n""\n" "\nx\n')
    writes('a,b\n,\n1,2\n"",\n"",\n', nil, 'a,b\n,\n1,2\n"",\n"",\n')
  end)

  it("writes nullValue for every missing cell", function()
    writes("iso,n\nNA,NA\n ,1\nNO,2\n", { nullValue = "?" }, "iso,n\nNA,?\n?,1\nNO,2\n")
  end)

  it("keeps formulas text for a spreadsheet", function()
    local expected = "\239\187\191'=a,b\r\n'@x,-1.5\r\n'-2+3,-\r\n' =1,+7\r\n"
    writes("=a,b\n@x,-1.5\n-2+3,-\n =1,+7\n", { forSpreadsheet = true }, expected)
  end)

  it("refuses what would not read back without quotes", function()
    local path = support.file("out.csv", "old\n")
    fails(function()
      csv('a,b\n1,2\n3,"x,y"\n'):write(path, { fieldDelimiter = "" })
    end, "line 3", 'column "b"', "fieldDelimiter")
    fails(function()
      csv('a,b\n1,2\n"",\n'):write(path, { fieldDelimiter = "" })
    end, "line 3", "nullValue")
    assert.equal("old\n", support.read(path))
  end)

  it("writes as the source was written, where other options do not say", function()
    local text = '\239\187\191"a";"b"\r\n"1";"4,5"\r\n'
    writes(text, { dialect = "source" }, text)
    writes("a|b\r1|2\r", { dialect = "source", fieldSeparator = ";" }, "a;b\r1;2\r")
    fails(function()
      dr.fromRows({ { a = 1 } }):toText { dialect = "source" }
    end, "not read from delimited text")
  end)

  it("appends as the file is written, and only the same columns", function()
    local path, append = support.file("log.csv", "a;b\r\n1;2\r\n"), { mode = dr.WriteMode.APPEND }
    csv("a,b\n3,4\n"):write(path, append)
    fails(function()
      csv("b,a\n5,6\n"):write(path, append)
    end, 'column 1 is "a"')
    assert.equal("a;b\r\n1;2\r\n3;4\r\n", support.read(path))
  end)

  it("has no mode of a mistyped name", function()
    fails(function()
      return dr.WriteMode.APEND
    end, '"APPEND"')
  end)

  it("writes random tables so that they read back", function()
    for seed = 1, 60 do
      local random = support.random(seed)
      local columns =
        random:pick { { a = "awkward" }, { a = "awkward", b = "word", c = "decimal" } }
      local input = support.randomTable(random, { columns = columns, missing = 0.5 })
      local marks = {
        fieldSeparator = random:pick { ",", ";", "\t", "::", " " },
        fieldDelimiter = random:pick { '"', "'" },
      }
      local options = support.merge(marks, { recordSeparator = random:pick { "\n", "\r\n", "\r" } })
      support.eachSetting(function()
        local back = csv(csv(input.text):toText(options), marks)
        assert.equal(csv(input.text):toText(), back:toText(), seed)
        assert.equal(#input.rows, back:count(), seed)
      end)
    end
  end)
end)
