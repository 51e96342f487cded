local naive = require "naive"
local support = require "support"
local csv, fails = support.csv, support.fails

local function pieces(generator)
  local list = {}
  for i = 1, generator:integer(1, 5) do
    list[i] = generator:pick { "a", "", "東京", "x,y", ":" }
  end
  return "p" .. table.concat(list, "::")
end

local function split(cells, options)
  local data = csv("v\n" .. cells .. "\n", { fieldSeparator = "|" })
  return data:splitField(support.merge({ field = "v" }, options)):toText()
end

describe("splitField", function()
  it("agrees with a naive model, by separator and by pattern", function()
    for seed = 1, 20 do
      local generator = support.random(seed)
      local input = naive.random(generator, { columns = { id = "id", v = pieces } })
      local options = generator:pick {
        { into = { "a", "b", "c" } },
        { into = { "a", "v" } },
        { toRows = true },
        { toRows = true, into = { "a" } },
      }
      options.field = "v"
      local bySeparator = support.merge(options, { separator = "::" })
      local expected = naive.text(naive.splitField(input, bySeparator))
      support.eachSetting(function()
        local data = csv(input.text)
        assert.equal(expected, data:splitField(bySeparator):toText())
        assert.equal(
          expected,
          data:splitField(support.merge(options, { pattern = ":{2}" })):toText()
        )
      end)
    end
  end)

  it("takes a pattern's groups as the pieces", function()
    local options = { pattern = [[(\d+) *(kg)?]], into = { "n", "unit" } }
    assert.equal("v,n,unit\n12 kg,12,kg\n7,7,\nheavy,,\n", split("12 kg\n7\nheavy", options))
  end)

  it("cuts at empty matches, but not at the ends", function()
    assert.equal("v\na\né\nb\n", split("aéb", { pattern = "", toRows = true }))
    assert.equal("v\nOne\nTwo\n", split("OneTwo", { pattern = "(?=[A-Z])", toRows = true }))
  end)

  it("does not cut a missing value", function()
    local text = split("25/12/2020\nN/A", { separator = "/", into = { "d", "rest" } })
    assert.equal("v,d,rest\n25/12/2020,25,12/2020\nN/A,,\n", text)
  end)

  it("makes any number of rows of one cell", function()
    local data = csv("v,w\n" .. ("x;"):rep(20000) .. "y,z\n", { fieldSeparator = "," })
    assert.equal(20001, #data:splitField { field = "v", pattern = ";", toRows = true })
  end)

  it("gives a notice of a pattern that matched nothing", function()
    local notices = support.notices(function()
      split("abc", { pattern = [[\d]], into = { "a", "b" } })
    end)
    support.contains(table.concat(notices), "matched nothing", '"v"')
  end)

  it("takes the items of JSON", function()
    assert.equal("v\n1\n2\n", split("[1, 2]", { json = true, toRows = true }))
  end)

  it("checks its options", function()
    for words, options in pairs {
      ["one of separator"] = { into = "a" },
      ["toRows = true"] = { separator = " " },
      ["is empty"] = { separator = "", toRows = true },
      ["one column"] = { separator = " ", toRows = true, into = { "a", "b" } },
      ['"a"'] = { separator = " ", into = { "a", "a" } },
      ["parenthesis"] = { pattern = "(", toRows = true },
    } do
      fails(function()
        split("x", options)
      end, words)
    end
  end)
end)
