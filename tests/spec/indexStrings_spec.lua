local naive = require "naive_statistics"
local support = require "support"

local csv, fails = support.csv, support.fails

local PORTS = "id,port\n1,Oslo\n2,Faro\n3,Faro\n"

local function naiveLabels(rows, column, order)
  local values = {}
  for _, row in ipairs(rows) do
    values[#values + 1] = row[column]
  end
  local counts, labels = naive.frequencies(values)
  table.sort(labels, function(a, b)
    if order:find "frequency" and counts[a] ~= counts[b] then
      return (counts[a] > counts[b]) == (order == "frequencyDesc")
    end
    return a ~= b and (a > b) == (order == "alphabetDesc")
  end)
  return labels
end

local function placeIn(labels, value)
  local place = 0
  while labels[place + 1] and labels[place + 1] ~= value do
    place = place + 1
  end
  return place
end

describe("indexStrings", function()
  it("agrees with a naive model", function()
    for seed = 0, 7 do
      local order = ({ "frequencyDesc", "frequencyAsc", "alphabetDesc", "alphabetAsc" })[seed % 4 + 1]
      local input = support.randomTable(support.random(seed), { columns = naive.columns })
      local labels =
        { k = naiveLabels(input.rows, "k", order), n = naiveLabels(input.rows, "n", order) }
      local handling, expected = seed < 4 and "keep" or "skip", {}
      for _, row in ipairs(input.rows) do
        local indexes = { k_index = placeIn(labels.k, row.k), n_index = placeIn(labels.n, row.n) }
        expected[#expected + 1] = (handling == "keep" or row.k and row.n)
            and support.merge(row, indexes)
          or nil
      end
      support.eachSetting(function()
        local options = { inputColumns = { "k", "n" }, order = order, handleInvalid = handling }
        local result = csv(input.text):indexStrings(options)
        naive.check(expected, result, "seed " .. seed)
        assert.same(labels.n, result.model.fields.n.labels)
      end)
    end
  end)

  it("takes the columns of text by default, and can add a column for each label", function()
    local expected =
      "id,port,port_index,port_Faro,port_Oslo\n1,Oslo,1,0,1\n2,Faro,0,1,0\n3,Faro,0,1,0\n"
    support.eachSetting(function()
      assert.equal(expected, csv(PORTS):indexStrings({ oneHot = true }):toText())
    end)
  end)

  it("numbers other data by a model", function()
    local model, other = csv(PORTS):indexStrings().model, csv "port\nOslo\nCork\n"
    local kept = other:indexStrings { model = model, handleInvalid = "keep" }
    assert.equal("port,port_index\nOslo,1\nCork,2\n", kept:toText())
    fails(function()
      other:indexStrings({ model = model }):count()
    end, "line 3", "Cork", "handleInvalid")
    fails(function()
      csv(PORTS):indexStrings { model = model, inputColumns = "id" }
    end, "no labels", '"id"')
  end)

  it("stops at a missing value by default", function()
    fails(function()
      csv(PORTS .. "4,\n"):indexStrings():count()
    end, "line 5", "port", "missing", "handleInvalid")
  end)
end)
