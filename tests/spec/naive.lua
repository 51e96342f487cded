-- The operators written the slow and obvious way, to test the real ones against. A table is
-- {names, rows, numeric}: rows map names to strings, a missing cell is nil, and `numeric` is the
-- set of columns that hold numbers. Each function takes the options of its namesake, as lists.
local assert = require "luassert"
local support = require "support"

local naive = {}

local NUMERIC = { id = true, integer = true, decimal = true }

-- A random table, with its CSV as `text`. See support.randomTable.
function naive.random(generator, shape)
  local made = support.randomTable(generator, shape)
  made.numeric = {}
  for name, maker in pairs(shape.columns) do
    made.numeric[name] = NUMERIC[maker]
  end
  return made
end

function naive.text(input)
  return support.toCSV(input.names, input.rows)
end

-- Asserts that a dataset holds the table. Whether a row of missing cells starts with "" is the
-- writer's business.
function naive.check(expected, data, message)
  local function plain(text)
    return (text:gsub('\n"",', "\n,"))
  end
  assert.equal(plain(naive.text(expected)), plain(data:toText()), message)
end

local function copy(list)
  return { support.unpack(list) }
end

local function has(list, item)
  for _, other in ipairs(list) do
    if other == item then
      return true
    end
  end
  return false
end

function naive.without(names, excluded)
  local rest = {}
  for _, name in ipairs(names) do
    rest[#rest + 1] = not has(excluded, name) and name or nil
  end
  return rest
end

-- A table with the same columns and no rows.
local function like(input)
  return { names = copy(input.names), rows = {}, numeric = support.merge(input.numeric) }
end

local function addColumn(output, name, isNumeric)
  output.names[#output.names + 1] = not has(output.names, name) and name or nil
  output.numeric[name] = isNumeric
end

-- The same for equal keys, and then whether a part of it is missing.
local function keyOf(row, names)
  local parts, lacks = {}, false
  for i, name in ipairs(names) do
    parts[i], lacks = row[name] or "", lacks or row[name] == nil
  end
  return table.concat(parts, "\1"), lacks
end

-- Lists of the rows that share a key, in order of first appearance.
local function groupsOf(rows, names)
  local groups, byKey = {}, {}
  for _, row in ipairs(rows) do
    local key = keyOf(row, names)
    if not byKey[key] then
      byKey[key] = {}
      groups[#groups + 1] = byKey[key]
    end
    table.insert(byKey[key], row)
  end
  return groups
end

local function compare(input, keys, a, b)
  for _, key in ipairs(keys) do
    local name = key:gsub(" desc$", "")
    local x, y = a[name], b[name]
    if input.numeric[name] then
      x, y = x and tonumber(x), y and tonumber(y)
    end
    if x ~= y and (x == nil or y == nil) then
      return x == nil and 1 or -1
    elseif x ~= y then
      return (x < y) == (name == key) and -1 or 1
    end
  end
  return 0
end

-- Sorts items stably by the row that `rowOf` gives for each.
local function sorted(input, keys, items, rowOf)
  local places, result = {}, {}
  for place = 1, #items do
    places[place] = place
  end
  table.sort(places, function(a, b)
    local order = compare(input, keys, rowOf(items[a]), rowOf(items[b]))
    return order < 0 or (order == 0 and a < b)
  end)
  for i, place in ipairs(places) do
    result[i] = items[place]
  end
  return result
end

local function itself(row)
  return row
end

local function firstOf(rows)
  return rows[1]
end

function naive.filter(input, keeps)
  local output = like(input)
  for number, row in ipairs(input.rows) do
    output.rows[#output.rows + 1] = keeps(row, number) and row or nil
  end
  return output
end

function naive.derive(input, name, isNumeric, compute)
  local output = like(input)
  addColumn(output, name, isNumeric)
  for number, row in ipairs(input.rows) do
    output.rows[number] = support.merge(row)
    output.rows[number][name] = compute(row, number)
  end
  return output
end

function naive.selectFields(input, options)
  local output = { names = options.fieldNames, rows = {}, numeric = {} }
  for number, row in ipairs(input.rows) do
    output.rows[number] = {}
    for _, name in ipairs(output.names) do
      output.rows[number][name], output.numeric[name] = row[name], input.numeric[name]
    end
  end
  return output
end

function naive.removeFields(input, options)
  return naive.selectFields(input, { fieldNames = naive.without(input.names, options.fieldNames) })
end

function naive.limitRows(input, options)
  return naive.filter(input, function(_, number)
    return number > options.skip and number <= options.skip + options.count
  end)
end

function naive.addSequence(input, options)
  return naive.derive(input, options.field, true, function(_, number)
    return tostring(options.start + (number - 1) * options.step)
  end)
end

function naive.unionAll(...)
  local output = { names = {}, rows = {}, numeric = {} }
  for _, input in ipairs { ... } do
    for _, name in ipairs(input.names) do
      addColumn(output, name, output.numeric[name] or input.numeric[name])
    end
    for _, row in ipairs(input.rows) do
      output.rows[#output.rows + 1] = row
    end
  end
  return output
end

function naive.sort(input, options)
  local output, groupKeys, keys = like(input), options.groupKeys or {}, options.sortKeys or {}
  if options.rankField then
    addColumn(output, options.rankField, true)
  end
  for _, group in ipairs(sorted(input, groupKeys, groupsOf(input.rows, groupKeys), firstOf)) do
    local rows, ranks = sorted(input, keys, group, itself), { standard = 0, dense = 0 }
    for place = 1, math.min(#rows, options.limit or #rows) do
      ranks.ordinal = place
      if place == 1 or compare(input, keys, rows[place - 1], rows[place]) ~= 0 then
        ranks.standard, ranks.dense = place, ranks.dense + 1
      end
      local rank = tostring(ranks[options.rankMode or "ordinal"])
      local added = options.rankField and { [options.rankField] = rank }
      output.rows[#output.rows + 1] = support.merge(rows[place], added)
    end
  end
  return output
end

function naive.join(left, right, options)
  local mode, keys = options.joinMode, options.joinKeys or {}
  local function matches(a, b)
    local key, lacks = keyOf(a, keys)
    return not lacks and key == keyOf(b, keys)
  end
  local function matchesAny(row, others)
    return #naive.filter(others, function(other)
      return matches(row, other)
    end).rows > 0
  end
  if mode == "SEMI" or mode == "ANTI" then
    return naive.filter(left, function(row)
      return matchesAny(row, right) == (mode == "SEMI")
    end)
  end
  local output, newNames = like(left), {}
  for _, name in ipairs(naive.without(right.names, keys)) do
    newNames[name] = name
    while has(output.names, newNames[name]) do
      newNames[name] = newNames[name] .. "_right"
    end
    addColumn(output, newNames[name], right.numeric[name])
  end
  local function emit(a, b)
    local row = support.merge(a)
    for name, value in pairs(b) do
      row[newNames[name] or name] = value
    end
    output.rows[#output.rows + 1] = row
  end
  for _, a in ipairs(left.rows) do
    for _, b in ipairs(right.rows) do
      if matches(a, b) then
        emit(a, b)
      end
    end
    if (mode == "LEFT_OUTER" or mode == "FULL_OUTER") and not matchesAny(a, right) then
      emit(a, {})
    end
  end
  for _, b in ipairs(right.rows) do
    if (mode == "RIGHT_OUTER" or mode == "FULL_OUTER") and not matchesAny(b, left) then
      emit({}, b)
    end
  end
  return output
end

function naive.columnsToRows(input, options)
  local kept = naive.removeFields(input, options)
  local output = like(kept)
  addColumn(output, options.keyField, false)
  addColumn(output, options.valueField, input.numeric[options.fieldNames[1]])
  for number, row in ipairs(input.rows) do
    for _, name in ipairs(options.fieldNames) do
      if row[name] or not options.dropMissing then
        local added = { [options.keyField] = name, [options.valueField] = row[name] }
        output.rows[#output.rows + 1] = support.merge(kept.rows[number], added)
      end
    end
  end
  return output
end

local function split(text, separator, most)
  local pieces = {}
  while text do
    local from, to = text:find(separator, 1, true)
    from = #pieces + 1 < most and from
    pieces[#pieces + 1], text = from and text:sub(1, from - 1) or text, from and text:sub(to + 1)
  end
  return pieces
end

function naive.splitField(input, options)
  local output, into = like(input), options.into or { options.field }
  for _, name in ipairs(into) do
    addColumn(output, name, false)
  end
  for _, row in ipairs(input.rows) do
    local pieces =
      split(row[options.field], options.separator, options.toRows and math.huge or #into)
    for skipped = 0, options.toRows and math.max(#pieces - 1, 0) or 0 do
      local made = support.merge(row)
      for i, name in ipairs(into) do
        made[name] = pieces[skipped + i] ~= "" and pieces[skipped + i] or nil
      end
      output.rows[#output.rows + 1] = made
    end
  end
  return output
end

-- As with missingKeys = "equal".
function naive.removeDuplicates(input, options)
  local stays = {}
  local numbered = naive.derive(input, "#", true, function(_, number)
    return number
  end)
  for _, group in ipairs(groupsOf(numbered.rows, options.groupKeys)) do
    stays[sorted(input, options.sortKeys or {}, group, itself)[1]["#"]] = true
  end
  return naive.filter(input, function(_, number)
    return stays[number]
  end)
end

-- One row for each group, with the column `name` that `compute` makes of the group's rows.
function naive.group(input, groupKeys, name, compute)
  local groups, firsts = groupsOf(input.rows, groupKeys), like(input)
  for number, group in ipairs(groups) do
    firsts.rows[number] = group[1]
  end
  local keys = naive.selectFields(firsts, { fieldNames = groupKeys })
  return naive.derive(keys, name, true, function(_, number)
    return compute(groups[number])
  end)
end

return naive
