local dr = require "limpa"
local support = require "support"

local csv, text = support.csv, support.text

local ROWS = [[
id,name,zip,city,updated,stop,cluster
007,Jon,,Faro,2021-05-01,no,1
008,Ana,1.10,Oslo,,,2
009,Jonathan,02134,Porto,2020-01-01,Yes,1
010,John,02139,Porto,2020-06-01,no,1
]]

local function merged(options)
  return (text(csv(ROWS):mergeClusters(options)):match "\n(.*)")
end

describe("mergeClusters", function()
  it("takes each column's first value, as it was written", function()
    support.eachSetting(function()
      assert.equal("007,Jon,02134,Faro,2021-05-01,no,1\n008,Ana,1.10,Oslo,,,2\n", merged())
    end)
  end)

  it("follows a rule for a column, and loses no value that has no date", function()
    local rules = "longest(NAME), max_by(zip, updated), mode(city), any(stop), count(*) as n"
    assert.equal(
      "007,Jonathan,02139,Porto,2021-05-01,Yes,1,3\n008,Ana,1.10,Oslo,,,2,1\n",
      merged { aggregations = rules }
    )
  end)

  it("maps each row to its survivor", function()
    local by_number = csv(ROWS):mergeClusters().map
    assert.equal("row,cluster,survivor\n1,1,1\n2,2,2\n3,1,1\n4,1,1\n", text(by_number))
    local by_id = csv(ROWS):mergeClusters({ idField = "id", aggregations = "max(id)" }).map
    assert.equal("row,cluster,survivor\n007,1,010\n008,2,008\n009,1,010\n010,1,010\n", text(by_id))
  end)

  it("merges no rows that have no cluster", function()
    local data = csv "a`b,set\nx,\ny,\nz,1\nw,1\n"
    assert.equal("a`b,set\nx,\ny,\nz,1\n", text(data:mergeClusters { clusterField = "set" }))
    assert.equal(0, #dr.fromRows({}):mergeClusters())
  end)

  it("refuses two rules for a column, and a table with no clusters", function()
    support.fails(function()
      merged { aggregations = "min(zip), max(zip)" }
    end, "two rules", '"zip"')
    support.fails(function()
      csv("a\n1\n"):mergeClusters()
    end, "mergeClusters", '"cluster"')
  end)
end)
