-- Writes, or with --check compares, each generated file. scripts/generate runs this.
local makers = {
  ["docs/reference.md"] = "reference",
  ["docs/limpa.1"] = "man_page",
  ["lua/types/limpa.lua"] = "definitions",
}

local is_current = true
for path, maker in pairs(makers) do
  local text = table.concat(dofile("scripts/lua/" .. maker .. ".lua"), "\n") .. "\n"
  if arg[1] ~= "--check" then
    local file = assert(io.open(path, "w"))
    assert(file:write(text))
    assert(file:close())
  elseif text ~= assert(io.open(path)):read "*a" then
    print(path .. " is out of date; run scripts/generate")
    is_current = false
  end
end
os.exit(is_current and 0 or 1)
