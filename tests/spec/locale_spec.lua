local support = require "support"

local JOB = [[
assert(os.setlocale(arg[1]), "no such locale")
local data = dr.readDelimitedText{text = "n,Ä,b,day\n1.5,x,2,25/03/2021\n,y,3,\n0.25,Z,4,\n"}
  :fillClean{rules = {{column = "n", action = "fillDefault", value = 0.125}}}
  :deriveFields{derivedFields = {"n / 3 + 0.5 as third", {"more", function(row)
    return {row.n * 1.5, {a = 1, B = 2}}
  end}}}
  :sort{sortKeys = "Ä"}
io.write(data:toText(), data:toText{format = "jsonl"}, tostring(data))
io.write(dr.fromRows(data:toRows()):toText())
for _, path in ipairs{arg[0] .. ".xlsx", arg[0] .. ".db"} do
  data:write(path)
  io.write(dr.read(path):toText())
end
]]

describe("under a locale with decimal commas", function()
  it("the bytes are the same", function()
    local folder, script = support.folder(), support.quote(support.file("job.lua", JOB))
    local made = support.shell("localedef -i de_DE -f ISO-8859-1 ./komma", { folder = folder })
    assert.equal(0, made.status, made.stderr)
    local function output(locale)
      local command = "LOCPATH=%s %s %s %s"
      local result = support.shell(
        command:format(support.quote(folder), support.quote(support.executable), script, locale)
      )
      assert.equal(0, result.status, result.stderr)
      return result.stdout
    end
    assert.equal(support.contains(output "C", "0.1875"), output "komma")
  end)
end)
