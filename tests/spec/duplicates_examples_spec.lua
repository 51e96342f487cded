local dr = require "limpa"
local support = require "support"

describe("removeDuplicates equals the example", function()
  local function both(first, second)
    local readings = dr.read "examples/readings.csv"
    return readings:removeDuplicates(first):toText() .. readings:removeDuplicates(second):toText()
  end

  it("that numbers, groups and joins", function()
    local keys = { "day", "meter" }
    local expected = both({ groupKeys = keys }, { groupKeys = keys, keep = "last" })
    assert.equal(expected, support.limpa({ "examples/duplicates_by_join.lua" }).stdout)
  end)

  it("that groups on every column", function()
    local expected = both({ countField = "times" }, {})
    assert.equal(expected, support.limpa({ "examples/duplicates_by_group.lua" }).stdout)
  end)
end)
