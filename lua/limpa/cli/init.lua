-- The limpa command. It takes the words of the command line and returns the exit status.
local dr = require "limpa"

---@param words string[] the program's name is at 0
---@return integer
return function(words)
  _G.dr, _G.ReplaceSpecification, _G.WriteMode = dr, dr.ReplaceSpecification, dr.WriteMode
  _G.arg = {}
  for i = 0, #words do
    _G.arg[i - 1] = words[i]
  end
  local script = assert(loadfile((assert(words[1], "usage: limpa SCRIPT [ARGUMENTS]"))))
  local ok, problem = xpcall(script, debug.traceback, (table.unpack or unpack)(arg))
  if not ok then
    io.stderr:write("limpa: ", tostring(problem), "\n")
  end
  return ok and 0 or 1
end
