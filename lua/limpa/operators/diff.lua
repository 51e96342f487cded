local columns = require "limpa.columns"
local core = require "limpa.core"
local expression = require "limpa.expression"
local plan = require "limpa.plan"

local STEP = "diff"

---@param data limpa.Dataset
---@return limpa.Dataset numbered
---@return string column
local function numbered(data)
  local name = expression.hidden_name()
  local settings = { field = name, start = 1, stride = 1, step = STEP }
  return plan.node("add_sequence", settings, { data }), name
end

---What an empty table stands for: the other's columns, and no rows.
---@param data limpa.Dataset
---@param other limpa.Dataset
---@return limpa.Dataset
local function with_columns(data, other)
  return core.names(data)[1] and data
    or plan.node("limit_rows", { count = 0, step = STEP }, { other })
end

---Where the join puts each of the new table's columns.
---@param joined limpa.Dataset
---@param old_width integer
---@param new limpa.Dataset
---@param keys {old: string[], new: string[]}
---@return table<string, string>
local function places_of_new(joined, old_width, new, keys)
  local places, names, last = {}, core.names(joined), old_width
  for place, key in ipairs(keys.new) do
    places[key] = keys.old[place]
  end
  for _, name in ipairs(core.names(new)) do
    if not places[name] then
      last = last + 1
      places[name] = names[last]
    end
  end
  return places
end

---Pairs the columns by name. One that a table lacks is missing in all its rows.
---@param old string[]
---@param new string[]
---@param places table<string, string>
---@param keys {old: string[], new: string[]}
---@return table settings
local function compared(old, new, places, keys)
  local settings = { fields = {}, before = {}, after = {}, oldRow = old, newRow = {} }
  local in_old, seen = columns.set(old), columns.set(keys.old)
  local function add(name)
    if not seen[name] then
      local place = #settings.fields + 1
      settings.fields[place], seen[name] = name, true
      settings.before[place], settings.after[place] =
        in_old[name] and name or false, places[name] or false
    end
  end
  for _, name in ipairs(old) do
    add(name)
  end
  for place, name in ipairs(new) do
    settings.newRow[place] = places[name]
    seen[name] = seen[name] or columns.set(keys.new)[name]
    add(name)
  end
  return settings
end

---@param keys string[]
---@return string[]
local function own_names(keys)
  local names, taken = { "change", "field", "before", "after" }, columns.set(keys)
  for place in ipairs(names) do
    while taken[names[place]] do
      names[place] = names[place] .. "_diff"
    end
  end
  return names
end

---@param old limpa.Dataset
---@param new limpa.Dataset
---@param given table
---@return limpa.Dataset
local function build(old, new, given)
  if not core.names(old)[1] and not core.names(new)[1] then
    return old
  end
  old, new = with_columns(old, new), with_columns(new, old)
  local left, old_mark = numbered(old)
  local right, new_mark = numbered(new)
  local keys = {
    old = columns.resolve(old, given.joinKeys, STEP),
    new = columns.resolve(new, given.joinKeys, STEP),
  }
  local joined = plan.node("join", {
    leftKeys = keys.old,
    rightKeys = keys.new,
    joinMode = "FULL_OUTER",
    expect = "one-to-one",
    missingKeysMatch = true,
    step = STEP,
  }, { left, right })
  local places = places_of_new(joined, #core.names(left), new, keys)
  local settings = compared(core.names(old), core.names(new), places, keys)
  settings.keys, settings.marks, settings.step = keys.old, { old_mark, new_mark }, STEP
  settings.names, settings.words = own_names(keys.old), { "removed", "added", "changed" }
  return plan.node("diff", settings, { joined })
end

---@type limpa.Declaration
return {
  topic = "Auditing",
  summary = "Lists what differs between an old table and a new one, whatever the order of their rows.",
  details = 'After the keys come `change` ("changed", "removed" or "added"), `field`, `before` and '
    .. "`after`. A changed cell has a row of its own. A row that only one table has is given once, "
    .. "as text, with no `field`. Cells differ when their text does, and a column that one table "
    .. "lacks is empty there. A key that repeats is an error.",
  inputs = 2,
  options = {
    {
      name = "joinKeys",
      type = "columns",
      required = true,
      help = "The columns that identify a row in both tables.",
    },
  },
  build = build,
  example = [[
local monday = dr.readDelimitedText{text = "sku,price\nA1,4.50\nB2,7\n"}
local tuesday = dr.readDelimitedText{text = "sku,price\nC3,2\nA1,4.75\n"}
dr.diff(monday, tuesday, {joinKeys = "sku"}):write("-")]],
}
