local dr = require "limpa"
local support = require "support"

local csv, text, fails = support.csv, support.text, support.fails

local function failures(input, tests)
  local checked = csv(input):dataQualityAnalyzer { tests = tests }
  return text(checked.failures:removeFields { fieldNames = "source" }):match "\n(.*)"
end

describe("dataQualityAnalyzer", function()
  it("divides the rows, and passes all of them on unchanged", function()
    support.eachSetting(function()
      local input = "id,hp\na,05\nb,7\na,9\nc,lots\nd,1.0\n"
      local checked =
        csv(input):dataQualityAnalyzer { tests = { { field = "id", unique = true }, "hp > 0" } }
      assert.equal(input, text(checked))
      assert.equal("id,hp\nb,7\nd,1.0\n", text(checked.clean))
      assert.equal("id,hp\na,05\na,9\nc,lots\n", text(checked.dirty))
    end)
  end)

  it("names every failure of an expression, with the values that it read", function()
    assert.equal(
      '3,a,big,1\n3,"a, b",a > b,"1,2"\n4,a,big,\n4,"a, b",a > b,",3"\n',
      failures("a,b\n5,1\n1,2\n,3\n", "a > 1 as big, a > b")
    )
  end)

  it("minds a missing value only where it is required", function()
    local rule = { field = "n", unique = true, range = { 1, 2 }, oneOf = { 1 }, pattern = "1" }
    rule.references = { csv "k\n1\n", "k" }
    assert.equal("", failures("n,x\n1,a\n,b\nNA,c\n", rule))
    assert.equal(
      "3,n,required,\n4,n,required,NA\n",
      failures("n,x\n1,a\n,b\nNA,c\n", { field = "n", required = true })
    )
  end)

  it("checks ranges of numbers and dates, choices and whole patterns", function()
    assert.equal(
      "4,n,range,11\n5,n,range,x\n",
      failures("n\n0\n10\n11\nx\n", { field = "n", range = { 0, 10 } })
    )
    assert.equal(
      "2,d,range,31/12/2019\n",
      failures("d\n31/12/2019\n01/02/2020\n", { field = "d", range = { min = "2020-01-01" } })
    )
    assert.equal(
      "3,c,oneOf,Red\n",
      failures("c\nred\nRed\n", { field = "c", oneOf = { "red", "blue" } })
    )
    assert.equal(
      "3,z,zip,021345\n",
      failures("z\n02134\n021345\n", { field = "z", pattern = [[\d{5}|x]], name = "zip" })
    )
  end)

  it("takes several columns as one key", function()
    local input = "a,b\n1,x\n1,y\n1,x\n"
    assert.equal(
      '2,"a, b",unique,"1,x"\n4,"a, b",unique,"1,x"\n',
      failures(input, { field = { "a", "b" }, unique = true })
    )
    local known = { csv "p,q\n1,x\n", { "p", "q" } }
    assert.equal(
      '3,"a, b",references,"1,y"\n',
      failures(input, { field = { "a", "b" }, references = known })
    )
  end)

  it("repeats no row for a reference that matches several", function()
    local data = csv("k\n1\n3\n"):fillClean { rules = { column = "k", action = "toNumber" } }
    local checked =
      data:dataQualityAnalyzer { tests = { field = "k", references = csv "k\n1\n1.0\n1\n2\n" } }
    assert.equal("k\n1\n", text(checked.clean))
    assert.same(
      { "readDelimitedText", "fillClean toNumber", "readDelimitedText", "dataQualityAnalyzer" },
      checked.clean:report():column "step"
    )
  end)

  it("calls Lua functions", function()
    local function is_even(row)
      return row.n % 2 == 0
    end
    assert.equal(
      "2,,predicate,\n2,,even,\n2,n,predicate,1\n",
      failures("n\n1\n2\n", { is_even, { "even", is_even }, { field = "n", predicate = is_even } })
    )
  end)

  it("stops a run in which too many rows fail, and writes nothing", function()
    local function checked(most)
      return csv("n\n1\n-1\n2\n-2\n"):dataQualityAnalyzer {
        tests = "n > 0 as positive",
        maxFailures = most,
      }
    end
    assert.same({ 2, 2 }, { checked(2).clean:count(), checked(0.5).clean:count() })
    for _, most in ipairs { 0, 1, 0.49 } do
      local path = support.file "out.csv"
      fails(function()
        checked(most).clean:limitRows({ count = 1 }):write(path)
      end, "2 of 4 rows failed", "line 3", '"positive"')
      assert.is_nil(support.read(path))
      assert.equal(2, checked(most).failures:count())
    end
  end)

  it("refuses rules that make no sense, and leaves an empty table empty", function()
    for words, rule in pairs {
      ['did you mean "unique"'] = { field = "n", uniqe = true },
      ["needs a field and a demand"] = { unique = true },
      ["{0, 120}"] = { field = "n", range = { least = 1 } },
      ['{customers, "id"}'] = { field = "n", references = "k" },
    } do
      fails(function()
        failures("n\n1\n", rule)
      end, words)
    end
    assert.equal(0, dr.fromRows({}):dataQualityAnalyzer({ tests = "n > 0" }).failures:count())
  end)
end)
