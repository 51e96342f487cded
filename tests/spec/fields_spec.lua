local dr = require "limpa"
local support = require "support"
local csv, fails = support.csv, support.fails

local function header(names, options)
  return (csv(names .. "\n"):remapFields(options):toText():gsub("\n$", ""))
end

describe("selectFields and removeFields", function()
  local data = csv 'b,c,A\n007,"x,y", z \n'

  it("choose and order columns, and leave cells alone", function()
    assert.equal("A,b\n z ,007\n", data:selectFields({ fieldNames = { "a", "b" } }):toText())
    assert.equal('c,A\n"x,y", z \n', data:removeFields({ fieldNames = "b" }):toText())
  end)

  it("sort columns by name", function()
    assert.equal('A,b,c\n z ,007,"x,y"\n', data:selectFields({ order = "asc" }):toText())
    assert.equal(
      'c,b\n"x,y",007\n',
      data:removeFields({ fieldNames = "A", order = "DESC" }):toText()
    )
  end)

  it("refuse an unknown column, a repeated one, and leaving none", function()
    fails(function()
      csv("price\n1\n"):selectFields { fieldNames = "prize" }
    end, "prize", "price")
    fails(function()
      data:selectFields { fieldNames = { "b", "b" } }
    end, '"b"')
    fails(function()
      data:removeFields { fieldNames = "__all__" }
    end, "no column would be left")
  end)

  it("pass an empty table on", function()
    assert.equal(0, #dr.fromRows({}):selectFields { fieldNames = "a" })
  end)

  it("handle 20,000 columns", function()
    local names = {}
    for i = 1, 20000 do
      names[i] = "c" .. i
    end
    local line = table.concat(names, ",") .. "\n"
    local text =
      csv(line .. line):selectFields({ order = "desc" }):remapFields({ case = "upper" }):toText()
    assert.equal("C9999,C9998,", text:sub(1, 12))
    assert.equal(",c10,c1\n", text:sub(-8))
  end)
end)

describe("remapFields", function()
  it("renames all at once, so that names can be swapped", function()
    assert.equal("b,a", header("a,b", { rename = { a = "b", b = "a" } }))
  end)

  it("changes letter case, except in names that are given", function()
    assert.equal("ÉTÉ,keep", header("été,b", { case = "upper", rename = { b = "keep" } }))
    assert.equal("été,b c", header("ÉTÉ,B C", { case = "lower" }))
  end)

  it("finds the words of a name for snake case", function()
    assert.equal(
      "first_name,http_server,user_id,body_mass_g,a_b,delta_15_n,q1",
      header("firstName,HTTPServer,userID,Body Mass (g),a__B,Delta 15 N,Q1", { case = "snake" })
    )
  end)

  it("repairs names in any script", function()
    assert.equal(
      "Unit_price,客户_名称,नाम,_a_b",
      header("(Unit price: €),客户 名称,नाम!,_a - b", { repair = true })
    )
  end)

  it("refuses a repaired name that is too long, empty or taken", function()
    assert.equal(("é"):rep(64), header(("é"):rep(64), { repair = true }))
    for names, words in pairs { [("é"):rep(65)] = "64", ["a,%"] = '"%"', ["a b,a-b"] = '"a_b"' } do
      fails(function()
        header(names, { repair = true })
      end, words, "rename")
    end
  end)

  it("sets descriptions, and takes names from them", function()
    local data = csv("q1,q2\n1,2\n"):remapFields { descriptions = { q1 = "Your age?" } }
    assert.equal("Your age?", data:fields()[1].description)
    local named = data:remapFields { namesFromDescriptions = true, case = "snake" }
    assert.equal("your_age,q2\n1,2\n", named:toText())
  end)

  it("declares types, which decide order and keys and change no cell", function()
    local data = csv "n\n10\n9\n1.10\n1.1\n"
    local asText = data:remapFields { types = { n = "text" } }
    assert.equal("n\n1.1\n1.10\n10\n9\n", asText:sort({ sortKeys = "n" }):toText())
    local asNumbers = data:remapFields { types = { n = "number" } }
    assert.equal("n\n10\n9\n1.10\n", asNumbers:removeDuplicates():toText())
    assert.equal("number", data:fields()[1].kind)
  end)

  it("retypes values that came typed", function()
    local data = dr.fromRows({ { a = 7, b = "2.5" } })
      :remapFields { types = { a = "text", b = "number" } }
    assert.same({ { a = "7", b = 2.5 } }, data:toRows())
  end)

  it("checks its options", function()
    local data = csv "price\n1\n"
    fails(function()
      data:remapFields { rename = { prize = "p" } }
    end, "prize", "price")
    fails(function()
      data:remapFields { types = { price = "numbr" } }
    end, '"number"')
    fails(function()
      data:remapFields { rename = { "price" } }
    end, "keyed by column")
  end)
end)
