-- Invented people, with near-duplicates whose right clusters are known.
local dr = require "limpa"
local random = require "random"

local people = {}

local NAMES = { "first", "last", "born", "street", "city", "postcode" }
local SYLLABLES = {}
for consonant in ("bdfghklmnprstvz"):gmatch "." do
  for vowel in ("aeiou"):gmatch "." do
    SYLLABLES[#SYLLABLES + 1] = consonant .. vowel
  end
end

local function lexicon(generator, size)
  local words = {}
  for place = 1, size do
    words[place] = generator:pick(SYLLABLES)
      .. generator:pick(SYLLABLES)
      .. generator:pick(SYLLABLES)
  end
  return words
end

local function garbled(generator, row)
  local copy = {}
  for _, name in ipairs(NAMES) do
    local text, at = row[name], generator:integer(1, #row[name])
    local slipped = text:sub(1, at - 1) .. text:sub(at, at):gsub("%a", "x") .. text:sub(at + 1)
    copy[name] = generator:chance(0.25) and slipped or generator:chance(0.1) and "" or text
  end
  return copy
end

-- Gives a dataset of about `shape.rows` rows, and each row's person. `shape.repeats` is the chance
-- of one more record of a person, and `shape.household` how many share a last name and a home.
function people.make(seed, shape)
  local generator, rows, labels = random.new(seed), {}, {}
  local firsts, lasts, cities =
    lexicon(generator, 300), lexicon(generator, 900), lexicon(generator, 30)
  while #rows < shape.rows do
    local last, city = generator:pick(lasts), generator:integer(1, #cities)
    local street = ("%d %s road"):format(generator:integer(1, 99), generator:pick(lasts))
    for _ = 1, shape.household or 1 do
      local day =
        { generator:integer(1940, 2005), generator:integer(1, 12), generator:integer(1, 28) }
      local row =
        { first = generator:pick(firsts), last = last, street = street, city = cities[city] }
      row.born, row.postcode =
        ("%d-%02d-%02d"):format(day[1], day[2], day[3]), tostring(1000 + 37 * city)
      local label = #rows + 1
      rows[label], labels[label] = row, label
      while generator:chance(shape.repeats or 0) do
        rows[#rows + 1], labels[#rows + 1] = garbled(generator, row), label
      end
    end
  end
  for place = #rows, 2, -1 do
    local other = generator:integer(1, place)
    rows[place], rows[other], labels[place], labels[other] =
      rows[other], rows[place], labels[other], labels[place]
  end
  return dr.fromRows(rows, { fieldNames = NAMES }), labels
end

-- How many pairs of items are equal.
function people.pairs(labels)
  local seen, count = {}, 0
  for _, label in ipairs(labels) do
    count, seen[label] = count + (seen[label] or 0), (seen[label] or 0) + 1
  end
  return count
end

function people.f1(labels, found)
  local both = {}
  for place, label in ipairs(labels) do
    both[place] = label .. " " .. found[place]
  end
  return 2 * people.pairs(both) / (people.pairs(labels) + people.pairs(found))
end

return people
