-- On a wide table fillClean merges its rules, which must leave what one call for each would.
local dr = require "limpa"
local support = require "support"

local WIDTH, USED, RULES = 4000, 40, 260
local VALUES = { " 1", "2 ", "a", "B", "", "NA", "3 kg", "yes" }

local function make_table(random)
  local lines = {}
  for row = 0, 15 do
    local cells = {}
    for column = 1, WIDTH do
      cells[column] = row == 0 and "c" .. column or column <= USED and random:pick(VALUES) or "x"
    end
    lines[row + 1] = table.concat(cells, ",")
  end
  return support.csv(table.concat(lines, "\n"))
end

local function make_rule(random)
  local function name()
    return "c" .. random:integer(1, USED)
  end
  local rule = random:pick {
    { action = "trimWhitespace" },
    { action = "toUpperCase" },
    { action = "toNumber", onError = random:pick { "keep", "null" } },
    { action = "nullIf", value = random:pick(VALUES) },
    { action = "recode", value = { [random:pick(VALUES)] = random:pick(VALUES) } },
    { action = "fillDefault", value = random:integer(1, 9) },
    { action = "fillBackward", groupKeys = name() },
    random:chance(0.05) and { action = "dropNulls" } or { action = "fillForward" },
  }
  rule.column = random:chance(0.9) and name() or { "c1", "c" .. random:integer(2, USED) }
  return rule
end

describe("many rules on a wide table", function()
  for seed = 1, 2 do
    it("leave what they would one at a time: seed " .. seed, function()
      local random, rules = support.random(seed), {}
      local data = make_table(random)
      local stepwise = data
      support.notices(function()
        for place = 1, RULES do
          rules[place] = make_rule(random)
          stepwise = dr.fillClean(stepwise, { rules = rules[place] })
        end
        local merged = data:fillClean { rules = rules }
        assert.equal(stepwise:toText(), merged:toText())
        assert.is_true(#merged:report() < RULES * 0.8)
      end)
    end)
  end

  it("name the one that is wrong", function()
    local rules = {}
    for place = 1, RULES do
      rules[place] = { column = "c" .. place, action = "recode", value = place == 77 and 1 or {} }
    end
    support.fails(function()
      make_table(support.random(1)):fillClean { rules = rules }
    end, "rule 77, recode")
  end)
end)
