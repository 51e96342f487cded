local dr = require "limpa"
local support = require "support"

local function derived(fields, drop)
  local data = support.csv "id,price,qty\n007,19.90,3\n8,,1\n"
  return data:deriveFields { derivedFields = fields, dropUnderivedFields = drop }
end

describe("deriveFields", function()
  it("adds columns that each see those before it", function()
    assert.are.equal(
      "id,price,qty,total,half\n007,19.90,3,59.7,29.85\n8,,1,,\n",
      derived("price * qty as total, total / 2 as half"):toText()
    )
  end)

  it("replaces a column in place", function()
    assert.are.equal(
      "id,price,qty,n\n3,19.90,7,7\n1,,3,3\n",
      derived("qty as id, qty * 2 as qty, qty + 1 as qty, 0 as n, qty as n"):toText()
    )
  end)

  it("names a column after its expression if there is no `as`", function()
    assert.are.equal("qty + 1,id\n4,007\n2,8\n", derived("qty + 1 , id, id", true):toText())
  end)

  it("mixes expressions, Lua functions and window calls", function()
    local function stars(row)
      return ("*"):rep(row.more)
    end
    local fields = {
      "qty + 1 as more",
      { "stars", stars },
      { "share", "length(stars) / sum(more) over () * 3" },
    }
    assert.are.equal(
      "id,price,qty,more,stars,share\n007,19.90,3,4,****,2\n8,,1,2,**,1\n",
      derived(fields):toText()
    )
  end)

  it("gives its columns their kinds", function()
    local data = derived(
      "qty * 1.5 as n, qty > 1 as b, make_date(2020, 1, qty) as d, "
        .. "cast(qty as string) as s, left(qty, 1) as t",
      true
    )
    assert.are.same({ n = 4.5, b = true, d = "2020-01-03", s = "3", t = "3" }, data:toRows()[1])
    local kinds = {}
    for place, field in ipairs(data:fields()) do
      kinds[place] = field.kind
    end
    assert.are.same({ "number", "boolean", "date", "text", "number" }, kinds)
  end)

  it("derives thousands of columns at once", function()
    local fields = { "qty as c0" }
    for place = 1, 3000 do
      fields[place + 1] = ("c%d + 1 as c%d"):format(place - 1, place)
    end
    assert.are.same({ 3003, 3001 }, derived(fields):column "c3000")
  end)

  it("chains thousands of times", function()
    local data = derived "' a ' as t"
    for _ = 1, 3000 do
      data = data:deriveFields { derivedFields = "trim(t) as t, qty + 1 as qty" }
    end
    assert.are.equal("id,price,qty,t\n007,19.90,3003,a\n8,,3001,a\n", data:toText())
  end)

  it("leaves an empty table empty", function()
    assert.are.equal(0, dr.fromRows({}):deriveFields({ derivedFields = "a + 1 as b" }):count())
  end)

  it("refuses what is no field", function()
    for problem, fields in pairs {
      ["is empty"] = {},
      ["{name, function}"] = { 7 },
      blank = "1 as ``",
    } do
      support.fails(function()
        derived(fields)
      end, "deriveFields", problem)
    end
  end)
end)
