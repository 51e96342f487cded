local support = require "support"

local function numbers(count)
  local lines = { "n" }
  for number = 1, count do
    lines[number + 1] = number
  end
  return support.csv(table.concat(lines, "\n"))
end

local function assertPartition(split, count)
  local all = split:column "n"
  for _, number in ipairs(split.rest:column "n") do
    all[#all + 1] = number
  end
  table.sort(all)
  assert.are.same(numbers(count):column "n", all)
end

describe("splitRows", function()
  it("chooses about the ratio, by the seed alone", function()
    local chosen = numbers(1000):splitRows({ ratio = 0.3, seed = 1 }):column "n"
    assert.is_true(#chosen > 250 and #chosen < 350)
    assert.are_not.same(chosen, numbers(1000):splitRows({ ratio = 0.3, seed = 2 }):column "n")
    support.eachSetting(function()
      local split = numbers(1000):splitRows { ratio = 0.3, seed = 1 }
      assert.are.same(chosen, split:column "n")
      assertPartition(split, 1000)
    end)
  end)

  it("fixes a seed that is left out", function()
    assertPartition(numbers(300):splitRows { ratio = 0.5 }, 300)
  end)

  it("stops choosing at the limit", function()
    local chosen = numbers(300):splitRows({ ratio = 0.5, seed = 3 }):column "n"
    support.eachSetting(function()
      local split = numbers(300):splitRows { ratio = 0.5, seed = 3, limit = 20 }
      assert.are.same({ support.unpack(chosen, 1, 20) }, split:column "n")
      assertPartition(split, 300)
    end)
    assert.are.same({ 1, 2 }, numbers(5):splitRows({ limit = 2 }):column "n")
  end)

  it("makes a part for each condition", function()
    local function is_even(row)
      return row.n % 2 == 0
    end
    local split = numbers(6):splitRows { conditions = { low = "n < 3", even = is_even } }
    assert.are.equal("n\n1\n2\n", split.parts.low:toText())
    assert.are.equal("n\n2\n4\n6\n", split.parts.even:toText())
    assert.are.equal("n\n1\n2\n4\n6\n", split:toText())
    assert.are.equal("n\n3\n5\n", split.rest:toText())
    support.fails(function()
      return split.parts.evn
    end, 'did you mean "even"')
  end)

  it("refuses options that do not go together", function()
    for problem, options in pairs {
      ["give a ratio"] = {},
      ["from 0 to 1"] = { ratio = 70 },
      ["do not go with"] = { ratio = 0.5, conditions = { a = "n > 1" } },
      ["go by name"] = { conditions = { "n > 1" } },
      ["only conditions"] = { ratio = 0.5 },
    } do
      support.fails(function()
        return numbers(3):splitRows(options).parts
      end, "splitRows", problem)
    end
  end)
end)
