-- The mistakes of a first hour, and whether each error gives the remedy.
local dr = require "limpa"
local support = require "support"

describe("a newcomer", function()
  local data = support.csv "id,qty\n1,2\n"

  local function advised(remedy, body)
    support.fails(body, remedy)
  end

  it("is told which column two swapped letters meant", function()
    advised('did you mean "qty"?', function()
      data:sort { sortKeys = "qyt" }
    end)
    advised('the columns are "id", "qty"', function()
      data:sort { sortKeys = "\255y\195" }
    end)
  end)

  it("is led from pandas' names to Limpa's", function()
    advised('did you mean "limitRows"?', function()
      data:head()
    end)
    advised('data:column("qty")', function()
      return data.qty
    end)
  end)

  it("is told that dr takes a dot", function()
    advised("write dr.read(...), with a dot", function()
      dr:read "orders.csv"
    end)
  end)

  it("is told that Parquet is not read", function()
    advised("save it as CSV", function()
      dr.read(support.file("a.parquet", "PAR1\0"))
    end)
  end)

  it("is told how to save a profile's script", function()
    local arguments = { "profile", "orders.csv", "--script", "-o", "mend.lua" }
    local result = support.limpa(arguments, { folder = support.examples() })
    assert.equal(1, result.status)
    support.contains(result.stderr, "> FILE")
  end)

  it("finds help on every action and specification", function()
    local help = require "limpa.help"
    for _, action in ipairs(require("limpa.rules").fields[2].choices) do
      support.contains(help.text(action), "data:fillClean(", "\n  " .. action .. " ")
    end
    for name in pairs(dr.ReplaceSpecification) do
      support.contains(help.text "ReplaceSpecification", "\n  " .. name .. " ")
    end
  end)
end)
