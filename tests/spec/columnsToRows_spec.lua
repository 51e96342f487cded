local dr = require "limpa"
local naive = require "naive"
local support = require "support"
local csv, fails = support.csv, support.fails

describe("columnsToRows", function()
  it("agrees with a naive model", function()
    local columns = { id = "id", a = "awkward", w = "word", x = "decimal", y = "integer" }
    for seed = 1, 20 do
      local generator = support.random(seed)
      local input = naive.random(generator, { columns = columns, rows = seed == 1 and 1500 or nil })
      local options = {
        fieldNames = generator:pick { { "x" }, { "y", "x" }, { "a", "w", "x" }, input.names },
        keyField = "k",
        valueField = "v",
        dropMissing = generator:chance(0.5),
      }
      local expected = naive.text(naive.columnsToRows(input, options))
      support.eachSetting(function()
        assert.equal(expected, csv(input.text):columnsToRows(options):toText())
      end)
    end
  end)

  it("turns all other columns by default, and drops those in neither list", function()
    local data = csv 'id,"a,b",c\n1,2,3\n'
    assert.equal(
      'id,key,value\n1,"a,b",2\n1,c,3\n',
      data:columnsToRows({ groupKeys = "id" }):toText()
    )
    assert.equal(
      "id,key,value\n1,c,3\n",
      data:columnsToRows({ groupKeys = "id", fieldNames = "c" }):toText()
    )
  end)

  it("asks each column what is missing in it", function()
    local data = csv "id,n,country\n1,NA,NA\n2,5,PT\n"
    assert.equal(
      "id,key,value\n1,country,NA\n2,n,5\n2,country,PT\n",
      data:columnsToRows({ groupKeys = "id", dropMissing = true }):toText()
    )
  end)

  it("keeps the NA of a column of text a value among numbers", function()
    local data = csv "id,a,b,c,country\n1,NA,2,3,NA\n2,5,6,7,PT\n"
    local long = data:columnsToRows { groupKeys = "id" }
    for _, result in ipairs { long, long:cache(), long:unionAll(long):limitRows { count = 8 } } do
      assert.same({ dr.null, "2", "3", "NA", "5", "6", "7", "PT" }, result:column "value")
      support.contains(result:toText { format = "json" }, '"key":"country","value":"NA"')
      support.contains(result:toText { nullValue = "?" }, "1,a,?\n", "1,country,NA\n")
      assert.equal(7, #result:fillClean { rules = { column = "value", action = "dropNulls" } })
    end
    local wide = long:rowsToColumns { pivotKey = "key", valueField = "value" }
    assert.same(data:toRows(), wide:toRows())
  end)

  it("keeps the types that cells came with", function()
    local long = dr.fromRows({ { id = "1", a = "2", b = "3" } }):columnsToRows { groupKeys = "id" }
    assert.same(
      { { id = "1", key = "a", value = "2" }, { id = "1", key = "b", value = "3" } },
      long:toRows()
    )
  end)

  it("refuses a name that is taken, and having nothing to turn", function()
    fails(function()
      csv("key,a\n1,2\n"):columnsToRows { fieldNames = "a" }
    end, '"key"')
    fails(function()
      csv("a\n1\n"):columnsToRows { groupKeys = "a" }
    end, "fieldNames")
  end)
end)
