local dr = require "limpa"
local support = require "support"

local PEOPLE = "id,age,vip\n1,,yes\n2,,no\n3,09,no\n4,40.0,no\n"

local function ids(predicate)
  return table.concat(support.csv(PEOPLE):filterRows({ predicate = predicate }):column "id", " ")
end

describe("filterRows", function()
  it("keeps the true rows untouched, and leaves the false and the missing in .rest", function()
    local kept = support.csv(PEOPLE):filterRows { predicate = "age > 10 or vip = 'yes'" }
    assert.are.equal("id,age,vip\n1,,yes\n4,40.0,no\n", kept:toText())
    assert.are.equal("id,age,vip\n2,,no\n3,09,no\n", kept.rest:toText())
  end)

  it("takes a column of truths as a predicate", function()
    assert.are.equal("1", ids "vip")
    assert.are.equal("2 3 4", ids "not vip")
  end)

  it("nests all and any", function()
    assert.are.equal("1 3", ids { any = { "id = 1", { all = { "age > 0", "age < 10" } } } })
    assert.are.equal("1 2 3 4", ids { all = {} })
    assert.are.equal("", ids { any = {} })
    assert.are.equal("2", ids { all = "id = 2" })
  end)

  it("takes Lua functions, alone or nested, and adds no column", function()
    local function has_age(row)
      return row.age
    end
    assert.are.equal("3 4", ids(has_age))
    local kept = support.csv(PEOPLE):filterRows { predicate = { all = { has_age, "id < 4" } } }
    assert.are.equal("id,age,vip\n3,09,no\n", kept:toText())
    assert.are.equal(3, kept.rest:count())
  end)

  it("takes window calls", function()
    assert.are.equal("2 3 4", ids "count(*) over (partition by vip) > 1")
  end)

  it("makes .rest the complement of a random choice", function()
    local numbered = support.csv("x\n" .. ("a\n"):rep(200)):addSequence { field = "n" }
    local kept = numbered:filterRows { predicate = "rand() < 0.5" }
    assert.are.equal(200, kept:count() + kept.rest:count())
    assert.are.equal(200, dr.unionAll(kept, kept.rest):removeDuplicates():count())
  end)

  it("leaves an empty table empty", function()
    assert.are.equal(0, dr.fromRows({}):filterRows({ predicate = "age > 1" }):count())
  end)

  it("refuses what is no predicate", function()
    local endless = {}
    endless.all = { endless }
    for problem, predicate in pairs {
      ["must be an expression"] = { "id = 1", "id = 2" },
      ["not 7"] = 7,
      ["100 levels"] = endless,
      ['did you mean "age"'] = "agee > 1",
    } do
      support.fails(function()
        ids(predicate)
      end, "filterRows", problem)
    end
  end)
end)
