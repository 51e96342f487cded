-- Runs the Limpa column of the table that docs/coming-from.md opens with.
local dr = require "limpa"
local support = require "support"

describe("the phrase", function()
  local rows = support.read("docs/coming-from.md"):match "## The same job(.-)\n## "
  for code in rows:gmatch "`([^`]*)` |\n" do
    it(code .. " runs", function()
      local path = support.file("in.csv", "id,item,qty\n1,lamp,2\n2,rug,\n")
      local names = { dr = dr, ReplaceSpecification = dr.ReplaceSpecification, path = path }
      names.data, names.other = dr.read(path), dr.read(path)
      local result = assert(load("return " .. code, code, "t", names))()
      assert.is_true(type(result) ~= "userdata" or #result > 0)
    end)
  end
end)
