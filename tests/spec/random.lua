-- Seeded random tables for property tests, the same under every Lua. Specs reach this through
-- support.random, support.randomTable and support.toCSV.
local random = {}

local Generator = {}
Generator.__index = Generator

local MODULUS = 2147483647

-- A number in (0, 1). This is Park and Miller's generator, whose products a double holds exactly.
function Generator:fraction()
  self.state = self.state * 48271 % MODULUS
  return self.state / MODULUS
end

-- A whole number from `low` to `high`.
function Generator:integer(low, high)
  return low + math.floor(self:fraction() * (high - low + 1))
end

function Generator:chance(probability)
  return self:fraction() < probability
end

function Generator:pick(list)
  return list[self:integer(1, #list)]
end

-- A whole number from 1 to `count`, the low ones far more often.
function Generator:skewed(count)
  local fraction = self:fraction()
  return 1 + math.floor(fraction * fraction * fraction * count)
end

function random.new(seed)
  local generator = setmetatable({ state = seed % (MODULUS - 1) + 1 }, Generator)
  for _ = 1, 3 do
    generator:fraction() -- neighbouring seeds start alike
  end
  return generator
end

local WORDS = {
  "ant",
  "Ant",
  "bee",
  "cat",
  "émile",
  "Zoë",
  "東京",
  "straße",
  "🙂",
  "a long name, with a comma",
}
local AWKWARD =
  { 'say "hi"', "two\nlines", " padded ", "a,b", "007", "semi;colon", "x", "é", ("long "):rep(20) }

-- Each makes the text of one cell. All but `id` repeat themselves, so there are ties.
local makers = {
  id = function(_, row)
    return tostring(row)
  end,
  key = function(generator)
    return "k" .. generator:skewed(12)
  end,
  integer = function(generator)
    return tostring(generator:integer(-20, 20))
  end,
  decimal = function(generator)
    return ("%.2f"):format(generator:integer(-400, 400) / 4)
  end,
  date = function(generator)
    return ("%d-%02d-%02d"):format(
      generator:integer(2019, 2021),
      generator:integer(1, 12),
      generator:integer(1, 28)
    )
  end,
  boolean = function(generator)
    return generator:pick { "true", "false" }
  end,
  word = function(generator)
    return WORDS[generator:skewed(#WORDS)]
  end,
  awkward = function(generator)
    return generator:pick(AWKWARD)
  end,
}

-- CSV text of `rows`, which map `names` to strings. A missing cell is nil.
function random.toCSV(names, rows)
  local lines = { table.concat(names, ",") }
  for _, row in ipairs(rows) do
    local cells = {}
    for i, name in ipairs(names) do
      local cell = tostring(row[name] == nil and "" or row[name])
      cells[i] = cell:find '[",\r\n]' and '"' .. cell:gsub('"', '""') .. '"' or cell
    end
    local line = table.concat(cells, ",")
    lines[#lines + 1] = line:find "^,*$" and '""' .. line or line
  end
  return table.concat(lines, "\n") .. "\n"
end

-- Gives {names, rows, text}: the sorted column names, rows of strings, and the same as CSV.
--   shape.columns  maps each name to a maker above or to a function(generator, rowNumber)
--   shape.rows     how many; by default 1 to 60
--   shape.missing  the share of missing cells, which an `id` never has; by default 0.15
function random.table(generator, shape)
  local names, rows = {}, {}
  for name in pairs(shape.columns) do
    names[#names + 1] = name
  end
  table.sort(names)
  for number = 1, shape.rows or generator:integer(1, 60) do
    rows[number] = {}
    for _, name in ipairs(names) do
      local maker = shape.columns[name]
      if maker == "id" or not generator:chance(shape.missing or 0.15) then
        rows[number][name] = (makers[maker] or maker)(generator, number)
      end
    end
  end
  return { names = names, rows = rows, text = random.toCSV(names, rows) }
end

return random
