local core = require "limpa.core"
local formats = require "limpa.formats"
local options = require "limpa.options"
local plan = require "limpa.plan"
local sources = require "limpa.sources"
local targets = require "limpa.targets"

---A path without the spellings that change nothing: `./` and doubled slashes.
---@param path string
---@return string
local function plain(path)
  local parts = { path:match "^/" }
  for part in path:gmatch "[^/]+" do
    parts[#parts + 1] = part ~= "." and part or nil
  end
  return table.concat(parts, "/")
end

---@param output any
---@param where string
---@return limpa.Dataset sink
---@return string place what no other output may write
local function make_sink(output, where)
  if type(output) ~= "table" or not core.is_dataset(output[1]) then
    plan.fail("%s must be {data, path, options}", where)
  end
  local path = sources.check_path(output[2], where .. "'s path")
  local name, all = formats.writer(path, options.check({ formats.option }, output[3], where, true))
  local part = tostring(all.table or all.sheet):lower()
  return targets.sink(name, output[1], path, all), plain(path) .. "\0" .. part
end

---@param outputs any[]
local function build(outputs)
  local sinks, taken = {}, {}
  for number, output in ipairs(outputs) do
    local sink, place = make_sink(output, "writeAll: output " .. number)
    if taken[place] and output[2] ~= "-" then
      plan.fail("writeAll: outputs %d and %d both go to %s", taken[place], number, output[2])
    end
    sinks[number], taken[place] = sink, number
  end
  if #sinks > 0 then
    plan.run(sinks)
  end
end

---@type limpa.Declaration
return {
  topic = "Reading and writing",
  summary = "Writes several outputs in one run; the files appear after all have succeeded.",
  inputs = 0,
  arguments = {
    {
      name = "outputs",
      type = "list",
      required = true,
      help = "A list of `{data, path, options}`, each as `write` takes them.",
    },
  },
  returns = "nil",
  build = build,
  example = [[
local once = dr.fromRows{{id = 1}, {id = 1}}:removeDuplicates()
dr.writeAll{{once, "out/clean.csv"}, {once.duplicates, "out/duplicates.csv"}}]],
}
