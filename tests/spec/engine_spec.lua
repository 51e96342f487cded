local dr = require "limpa"
local support = require "support"

local function numbers(count)
  local lines = { "n,parity" }
  for n = 1, count do
    lines[n + 1] = n .. "," .. n % 2
  end
  return table.concat(lines, "\n") .. "\n"
end

describe("a dataset", function()
  it("is its own output, and is left alone by operators", function()
    local data, options = support.csv(numbers(4)), { groupKeys = "parity" }
    local result = data:removeDuplicates(options)
    assert.equal(result, result.output)
    assert.equal(result.duplicates, result.duplicates)
    assert.same({ groupKeys = "parity" }, options)
    assert.same({ 4, 2, 2 }, { #data, result:count(), #dr.removeDuplicates(data, options) })
  end)

  it("finds a column by the only name that differs in case", function()
    assert.equal(2, #support.csv(numbers(4)):removeDuplicates { groupKeys = "PARITY" })
    support.fails(function()
      support.csv("id,ID\n1,2\n"):removeDuplicates { groupKeys = "Id" }
    end, '"id"', '"ID"')
  end)

  it("suggests the operator or output that was meant", function()
    local data = support.csv(numbers(1)):removeDuplicates()
    for typed, meant in pairs { removeDuplicate = "removeDuplicates", duplicate = "duplicates" } do
      support.fails(function()
        return data[typed]
      end, ('did you mean "%s"?'):format(meant))
    end
    support.fails(function()
      data.removeDuplicates { groupKeys = "n" }
    end, "with a colon")
  end)

  it("tells its columns' kinds", function()
    local kinds = {}
    for i, field in ipairs(support.csv("a,b,c,d,e\n1,x,2024-05-01,true,\nNA,NA,,false,\n"):fields()) do
      kinds[i] = field.name .. " " .. field.kind
    end
    assert.same({ "a number", "b text", "c date", "d boolean", "e text" }, kinds)
  end)

  it("says when NA is text in one column and missing in another", function()
    local function notices(text)
      return support.notices(function()
        support.csv(text):removeDuplicates { groupKeys = "iso" }
      end)
    end
    support.contains(notices("iso,n\nNA,2\nNO,NA\n")[1], '"iso"', '"n"', "nullValues")
    assert.same({}, notices "iso,n\nNA,2\nNO,3\n")
  end)

  it("reads 1.250 by a decimal comma that another column shows far down", function()
    local function total(last)
      local text = "a;b\n" .. ("1.250;3\n"):rep(4000) .. "1.000;" .. last .. "\n"
      return support.csv(text):group({ aggregations = "sum(a) as a" }):toText()
    end
    assert.equal("a\n5001000\n", total "4,75")
    assert.equal("a\n5001\n", total "4")
  end)

  it("names the line of a date that is ambiguous, or contradicts those before it", function()
    for line, dates in pairs {
      ["text, line 3,"] = "2020-01-01\n03/04/2020\n04/05/2020\n",
      ["text, line 4,"] = "13/01/2020\n03/04/2020\n01/14/2020\n05/06/2020\n",
    } do
      support.fails(function()
        support.csv("day\n" .. dates):sort { sortKeys = "day" }
      end, line, 'column "day"', "dateFormat")
    end
  end)

  it("with no columns stays empty", function()
    local result = dr.fromRows({}):removeDuplicates { groupKeys = "id", sortKeys = "day" }
    assert.same({ 0, 0 }, { #result, #result.duplicates })
  end)
end)

describe("cache", function()
  it("keeps rows, kinds and rejects after the source has gone", function()
    local path = support.file("in.csv", "id;price\n1;4,75\n2;3;4\n3;10,5\n")
    support.eachSetting(function()
      local data = dr.read(path, { onError = "reject" })
      local cached = data:cache()
      data:close()
      assert.equal('id,price\n1,"4,75"\n3,"10,5"\n', cached:toText())
      assert.equal("number", cached:fields()[2].kind)
      local rejects = cached:removeDuplicates().rejects:toRows()
      assert.same({ 1, 3, "2;3;4" }, { #rejects, rejects[1].line, rejects[1].text })
    end)
  end)

  it("refuses to run once it is closed", function()
    local cached = support.csv(numbers(2)):cache()
    cached:close()
    support.fails(function()
      cached:count()
    end, "closed")
  end)
end)

describe("a run", function()
  it("reports the first bad row, whatever the threads", function()
    local text = numbers(2000) .. "1,2,3\n" .. ("4,5\n6,7,8\n"):rep(50)
    support.eachSetting(function()
      support.fails(function()
        support.csv(text):removeDuplicates():count()
      end, "line 2002")
    end)
  end)

  it("counts a reject once, though it reads the input twice", function()
    support.eachSetting(function()
      local data = support.csv(numbers(50) .. "1,2,3\n", { onError = "reject" })
      assert.equal(1, #data:removeDuplicates({ keep = "last" }).rejects)
    end)
  end)

  it("goes through a chain of 5,000 operators", function()
    local data = support.csv(numbers(20) .. "20,0\n")
    for _ = 1, 5000 do
      data = data:removeDuplicates()
    end
    assert.equal(numbers(20), data:toText())
  end)

  it("pairs no more rows in a join than a limit wants", function()
    local data, calls = support.csv(numbers(2000)), 0
    local function count()
      calls = calls + 1
      return true
    end
    local paired = dr.join(data, data, { joinMode = "CROSS" }):filterRows { predicate = count }
    assert.equal(3, #paired:limitRows { count = 3 })
    assert(calls < 1e5)
  end)

  it("stops on a signal while it waits for standard input", function()
    local code = [[dr.configure{threads = %d}
      xpcall(function() return #dr.read "-" end, function(problem) io.stderr:write(problem) end)]]
    -- ThreadSanitizer holds a signal back from a thread that waits for a lock.
    local script = support.file("script.lua", code:format(support.sanitized and 1 or 4))
    for _, bytes in ipairs { 10, 3e6 } do -- while planning, and while running
      local command = "mkfifo pipe; %s %s <pipe & exec 3>pipe; yes a,b | head -c %d >&3; "
        .. "sleep 0.5; kill $!; wait $!"
      local result = support.shell(
        command:format(support.quote(support.executable), support.quote(script), bytes),
        { folder = support.folder() }
      )
      support.contains(result.stderr, "interrupted")
    end
  end)

  it("can be stopped from onProgress", function()
    local stop = true
    dr.configure {
      onProgress = function()
        assert(not stop, "stop here")
      end,
    }
    finally(function()
      stop = false
    end)
    support.fails(function()
      support.csv(numbers(10)):count()
    end, "stop here")
  end)
end)
