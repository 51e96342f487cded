-- Prints what lua-language-server found in some files, and fails if it found anything:
-- lua findings.lua REPORT.json FILE...
local json = require "dkjson"

local report = assert(json.decode(assert(io.open(arg[1])):read "*a"))
local clean = true
for address, findings in pairs(report) do
  for i = 2, #arg do
    if address:sub(-#arg[i] - 1) == "/" .. arg[i] then
      for _, finding in ipairs(findings) do
        local line = finding.range.start.line + 1
        print(("%s:%d: %s [%s]"):format(arg[i], line, finding.message, finding.code))
        clean = false
      end
    end
  end
end
os.exit(clean and 0 or 1)
