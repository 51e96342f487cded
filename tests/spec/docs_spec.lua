-- Runs the examples in README.md and docs/*.md.
--
-- Every ```lua block is a script of its own, run by the limpa command, so `dr` is a global and
-- locals do not carry over. It must succeed. If the next block is a ```text block and no heading
-- comes between, that is all the script may print, notices included; spaces at line ends aside.
-- The blocks of one page run in order in one scratch copy of examples/, so a block can read what an
-- earlier one wrote. That folder also holds a link to itself, so "examples/x.csv" works as well.
-- A block that opens with ```lua fails must fail, and one with ```lua fragment is only compiled.
local support = require "support"

local function blocksOf(page)
  local blocks, open, number = {}, nil, 0
  for line in io.lines(page) do
    number = number + 1
    if open and line == "```" then
      open = nil
    elseif open then
      open.text = open.text .. line .. "\n"
    elseif line:find "^```" then
      open = { kind = line:sub(4), line = number, text = "" }
      blocks[#blocks + 1] = open
    elseif line:find "^#" then
      blocks[#blocks + 1] = { kind = "heading" }
    end
  end
  return blocks
end

local function trimmed(text)
  return (text:gsub(" +\n", "\n"))
end

local function check(block, following, folder)
  support.write(folder .. "/script.lua", block.text)
  local result =
    support.shell(support.quote(support.executable) .. " script.lua 2>&1", { folder = folder })
  assert.equal(block.kind == "lua fails" and 1 or 0, result.status, result.stdout)
  if following and following.kind == "text" then
    assert.equal(trimmed(following.text), trimmed(result.stdout))
  end
end

local pages = { support.read "README.md" and "README.md" or nil }
for _, name in ipairs(support.list("docs", "%.md$")) do
  pages[#pages + 1] = "docs/" .. name
end

for _, page in ipairs(pages) do
  describe(page, function()
    local folder = support.folder()
    setup(function()
      support.shell(
        "cp -R examples/. "
          .. support.quote(folder)
          .. " && ln -s . "
          .. support.quote(folder .. "/examples")
      )
    end)

    local blocks = blocksOf(page)
    for i, block in ipairs(blocks) do
      if block.kind == "lua fragment" then
        it("line " .. block.line .. " compiles", function()
          assert(load(block.text))
        end)
      elseif block.kind:find "^lua" then
        it("line " .. block.line .. " runs", function()
          check(block, blocks[i + 1], folder)
        end)
      end
    end
  end)
end
