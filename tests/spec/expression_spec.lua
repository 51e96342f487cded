local dr = require "limpa"
local functions = require "limpa.expression.functions"
local support = require "support"

local csv, fails = support.csv, support.fails

-- The cells that an expression gives, joined by "|".
local function cells(data, source)
  local derived = data:deriveFields { derivedFields = source .. " as result" }
  local text = derived:selectFields { fieldNames = "result" }:toText { format = "csv" }
  local lines = {}
  for line in text:gmatch "(.-)\n" do
    lines[#lines + 1] = (line:match '^"(.*)"$' or line):gsub('""', '"')
  end
  return table.concat(lines, "|", 2)
end

local function value(source)
  return cells(dr.fromRows { { x = 1 } }, source)
end

local function gives(expected, data)
  for source, result in pairs(expected) do
    assert.are.equal(result, data and cells(data, source) or value(source), source)
  end
end

local function refuses(data, source, ...)
  return fails(function()
    cells(data or csv "x\n1\n", source)
  end, ...)
end

describe("an expression's syntax", function()
  it("has SQL's precedence, in any letter case", function()
    gives {
      ["1 + 2 * 3 - 4 / 2"] = "5",
      ["x--1"] = "2",
      ["10 - 2 - 3"] = "5",
      ["-2 * -x - -1"] = "3",
      ["7 DIV 2 + 7 % 4"] = "6",
      ["1 + 2 || 3"] = "33",
      ["NOT 1 = 2 And false or true"] = "true",
      ["2 not between 1 and 3 or 2 != 2"] = "false",
      ["1 /* one */ + 1e2 + .5"] = "101.5",
      ["'3.7'::int"] = "3",
      ["case x when 0 then 'a' when 1 then 'b' else 'c' end"] = "b",
      ["trim(leading '0' from '0070')"] = "70",
      ["substring('Limpa' from 2 for 2)"] = "im",
      ["position('m' in 'Limpa')"] = "3",
    }
  end)

  it("flips the bits of a number with ~, and refuses it for a condition", function()
    gives { ["~x"] = "-2", ["~~5 + 1"] = "6" }
    for _, source in ipairs { "~(x > 1)", "~isnull(x)", "~b", "~if(x = 1, true, false)" } do
      refuses(csv "x,b\n1,true\n", source, 'write "not"')
    end
    refuses(nil, "x ~= 2", "<> for unequal")
  end)

  it("keeps backslashes in strings, and doubles quotes", function()
    gives { [ [['a\b' || '\']] ] = [[a\b\]], ["'it''s'"] = "it's", ['"a""b"'] = 'a"b' }
  end)

  it("takes odd names in back-ticks, and plain ones in any case", function()
    local data = csv "unit price,Größe,Sepal.Length,end,date\n2,3,4,5,6\n"
    gives({ ["`unit price` * größe + Sepal.Length + end + date"] = "21" }, data)
  end)

  it("points at a mistake", function()
    refuses(nil, "x * (2 + ", "expected a value", "\n  x * (2 +  as result\n            ^")
    refuses(nil, "'é' || 'oops", "never closed", "\n         ^")
    refuses(nil, "unit price", "back-ticks")
    refuses(nil, "1 + rond(x)", 'no function "rond"; did you mean "round"?', "\n      ^")
    refuses(nil, "left(x)", "left(text, length)")
    refuses(nil, "sum(x)", "over (...)")
    refuses(nil, "cast(x as strng)", 'did you mean "string"')
    refuses(csv "price\n1\n", "prise + 1", 'did you mean "price"')
    refuses(nil, "x rlike '('", "missing closing parenthesis")
    refuses(nil, "to_date(x, 'QQ')", "unknown field")
  end)

  it("nests a hundred levels deep, and no more", function()
    assert.are.equal("101", value(("1 + abs("):rep(100) .. "x" .. (")"):rep(100)))
    refuses(nil, ("("):rep(101) .. "x" .. (")"):rep(101), "100 levels")
    refuses(nil, ("not "):rep(50000) .. "x", "100 levels")
    refuses(nil, ("nullif("):rep(40) .. "x" .. (", 0)"):rep(40), "too large")
  end)

  it("takes flat chains and lists of any length", function()
    local numbers = {}
    for number = 1, 5000 do
      numbers[number] = 5001 - number
    end
    gives {
      [("x + "):rep(5000) .. "x"] = "5001",
      [("x = 0 or "):rep(5000) .. "x = 1"] = "true",
      ["length(" .. ("x || "):rep(5000) .. "x)"] = "5001",
      ["x in (" .. table.concat(numbers, ",") .. ")"] = "true",
      ["least(" .. table.concat(numbers, ",") .. ")"] = "1",
      ["case " .. ("when x = 0 then 0 "):rep(5000) .. "else 7 end"] = "7",
    }
  end)
end)

describe("an expression's values", function()
  it("are exact decimals, and doubles after division or overflow", function()
    gives {
      ["0.1 + 0.2"] = "0.3",
      ["19.99 * 3"] = "59.97",
      ["1 / 3"] = "0.3333333333333333",
      ["9223372036854775807 + 1 > 9223372036854775807"] = "true",
      ["cast(2.345 as decimal(5, 2))"] = "2.35",
      ["-7.5 div 2"] = "-3",
    }
  end)

  it("compare and convert long numbers digit for digit", function()
    local data = csv "a,b\n123456789012345678901234,123456789012345678901235\n5,5.0\n"
    gives({
      ["a = b"] = "false|true",
      ["a < b"] = "true|false",
      ["a in (123456789012345678901235, 5)"] = "false|true",
      ["coalesce(b, 0) > 123456789012345678901234"] = "true|false",
      ["-cast(greatest(a, b) as bigint)"] = "-123456789012345678901235|-5",
    }, data)
  end)

  it("follow three-valued logic", function()
    gives {
      ["null and false"] = "false",
      ["null and true"] = "",
      ["null or true"] = "true",
      ["not null"] = "",
      ["x in (2, null)"] = "",
      ["x in (null, 1)"] = "true",
      ["x not in (2, x + 1)"] = "true",
      ["null <=> null"] = "true",
      ["x is distinct from null"] = "true",
      ["(x > null) is not true"] = "true",
      ["concat('a', null)"] = "",
    }
  end)

  it("are missing as their column says", function()
    local data = csv "n,country\nNA,NA\n2, \n3,PT\n"
    gives({
      ["n is null"] = "true|false|false",
      ["country is null"] = "false|true|false",
      ["n + 1"] = "|3|4",
      ["coalesce(regexp_extract(country, 'P.'), '?')"] = "?|?|PT",
      ["'<' || coalesce(country, '') || '>'"] = "<NA>|<>|<PT>",
    }, data)
  end)

  it("compare as their kind, but equal quoted text by its spelling", function()
    local data = csv "zip,day,name\n02134,25/12/2020,Zoe\204\136\n2134,03/04/2021,Zo\n10001,,a\n"
    gives({
      ["zip = 2134"] = "true|true|false",
      ["zip = '02134'"] = "true|false|false",
      ["zip > '9000'"] = "false|false|true",
      ["day = '2021-04-03'"] = "false|true|",
      ["day < date '2021-01-01'"] = "true|false|",
      ["name = 'Zoë'"] = "true|false|false",
      ["name in ('Zoë', 'a')"] = "true|false|true",
      ["name < 'a'"] = "true|true|false",
    }, data)
  end)

  it("read a column's decimal commas", function()
    gives(
      { ["p * 2"] = "3|2468", ["to_number(t)"] = "2.5|1000" },
      csv "p;t\n1,5;2,5 €\n1.234;1.000 €\n"
    )
  end)

  it("keep those commas in text that is cut from the column", function()
    local data = csv "p;t\n1,5;2,5 €\n2,5;1.000 €\n"
    gives({
      ["replace(t, ' €', '') * 2"] = "5|2000",
      ["left(t, 5) as part, try_cast(part as int)"] = "|1000",
      ["replace(p, ',', '.') * 2"] = "3|5",
    }, data)
  end)

  it("do arithmetic on dates", function()
    gives({
      ["b - a"] = "30",
      ["a + 1"] = "2021-02-01",
      ["b - interval 1 month + interval '2' hours"] = "2021-02-02T02:00:00",
      ["timestampdiff(month, b, a)"] = "-1",
      ["date_trunc('quarter', b)"] = "2021-01-01",
    }, csv "a,b\n01/31/2021,2021-03-02\n")
    refuses(nil, "date_add('9999-12-31', 1)", "outside the years")
    refuses(nil, "add_months('2021-01-01', 1e30)", "outside the years")
    refuses(nil, "date '2021-01-01' * 2", "datediff")
  end)
end)

describe("a choice among columns", function()
  it("keeps their text, strays too", function()
    local data = csv "a,b\n007,1\nNA,1.10\nlots,2\n2E3,\nNA,\n"
    gives({
      a = "007|NA|lots|2E3|NA",
      ["coalesce(a, b)"] = "007|1.10|lots|2E3|NA",
      ["if(b > 1, a, b * 2)"] = "2|NA|lots||",
      ["coalesce(a, 'none')"] = "007|none|lots|2E3|none",
    }, data)
  end)

  it("spells other values as the column does", function()
    local data = csv "p;us;eu\n1,50;12/31/2020;\n;;25.12.2021\n"
    gives({
      ["coalesce(p, 0.5)"] = "1,50|0,5",
      ["coalesce(us, eu)"] = "12/31/2020|12/25/2021",
      ["coalesce(us, '2022-01-02')"] = "12/31/2020|01/02/2022",
      ["year(coalesce(us, eu))"] = "2020|2021",
    }, data)
    gives({ ["q * 2"] = "3|1" }, data:deriveFields { derivedFields = "coalesce(p, 0.5) as q" })
  end)
end)

describe("a value that cannot be used", function()
  local data = csv "hp,n\n5,1\n7,0\nlots,1\n9,1\n"

  it("stops the run, naming its cell", function()
    refuses(data, "hp + 1", "line 4", 'column "hp"', '"lots" is not a number', "hp + 1")
    refuses(data, "1 / n", "line 3", "division by zero")
    refuses(data, "trim(hp) * 2", "line 4", '"lots" is not a number')
    refuses(data, "1e308 * 10", "out of range")
    refuses(data, "repeat('abc', 1e12)", "longer than")
    refuses(data, "get_json_object(hp, '$.a')", "line 4", "not JSON")
  end)

  it("is that of the first row, however rows are batched", function()
    support.eachSetting(function()
      refuses(csv "hp,n\n5,1\n7,0\nlots,1\n9,1\n", "hp / n", "line 3", "division by zero")
    end)
  end)

  it("raises nothing in a branch that is not taken", function()
    gives({
      ["case when n <> 0 then 1 / n end"] = "1||1|1",
      ["hp <> 'lots' and hp > 6"] = "false|true|false|true",
      ["hp = 'lots' or hp > 6"] = "false|true|true|true",
      ["coalesce(n, 1 / 0, cast('x' as int))"] = "1|0|1|1",
      ["try_cast(hp as int)"] = "5|7||9",
      ["hp in (5, 'lots')"] = "true|false|true|false",
      ["upper(hp)"] = "5|7|LOTS|9",
    }, data)
    refuses(data, "try_divide(hp, n)", "lots")
    refuses(data, "try_cast(1 / n as int)", "division by zero")
  end)

  it("only makes its row's result missing in a lenient expression", function()
    local expression = require "limpa.expression"
    local test = expression.parse("hp > 6 or 1 / n > 0 or true", "test")
    local column_of, compute = expression.hidden_columns("test", true)
    local verdict = column_of(test)
    assert.are.same({ true, true, dr.null, true }, compute(data):column(verdict))
  end)

  it("is an error even for try_cast if the column could be read two ways", function()
    refuses(csv 'n\n"1,234"\n', "try_cast(n as int)", "decimal")
    refuses(csv "d\n03/04/2021\n", "year(d)", "dateFormat")
    gives({ ["to_date(d, 'DD/MM/YYYY')"] = "2021-04-03" }, csv "d\n03/04/2021\n")
  end)
end)

describe("functions", function()
  it("give what their examples say", function()
    assert.is_true(#functions.listed >= 70)
    for _, declaration in ipairs(functions.listed) do
      assert.are.equal(declaration.gives, value(declaration.example), declaration.example)
    end
  end)

  it("of many rows give what their examples say", function()
    local data = dr.fromColumns(functions.sample)
    assert.is_true(#functions.of_many_rows >= 20)
    for _, declaration in ipairs(functions.of_many_rows) do
      local example = declaration.example
      local given = declaration.form
          and cells(data:group { aggregations = example .. " as result" }, "result")
        or cells(data, example):gsub("|", ", ")
      assert.are.equal(declaration.gives, given, example)
    end
  end)

  it("treat the ends of text as Spark does", function()
    gives {
      ["substring('añob', -2)"] = "ob",
      ["substring('abc', 0, 2)"] = "ab",
      ["substring('abc', -5, 3)"] = "a",
      ["substring('abc', 9)"] = "",
      ["right('abc', 9) || left('abc', -1)"] = "abc",
      ["lpad('abcdef', 3)"] = "abc",
      ["lpad('é', 4, 'ñx')"] = "ñxñé",
      ["split_part('a,b', ',', 3)"] = "",
      ["split_part('a,b,c', ',', -3)"] = "a",
      ["substring_index('a.b.c', '.', 2)"] = "a.b",
      ["substring_index('a.b', '.', -5)"] = "a.b",
      ["trim('ééaé', 'é')"] = "a",
      ["replace('aaa', '', 'x')"] = "aaa",
      ["levenshtein('abc', 'xyz', 1)"] = "-1",
      ["format_number(-0.05, 1) || ' ' || format_number(-1234567, 0)"] = "0.0 -1,234,567",
      ["concat_ws('-', 1, 2, 3, 4, null, null, 7, 8, 9)"] = "1-2-3-4-7-8-9",
      [ [['50%' like '50\%' and '5_' like '5!_' escape '!']] ] = "true",
    }
  end)

  it("match regular expressions", function()
    gives {
      ["regexp_replace('aéb', '', '-')"] = "-a-é-b-",
      [ [[regexp_replace('a1', '(?<n>\d)', '${n}$10\$$')]] ] = "a110$$",
      [ [[regexp_extract('Zoë!', '\w+')]] ] = "Zoë",
      ["repeat('ab', 100000) rlike '^(a|b)*$'"] = "true",
    }
    gives({ ["t rlike p"] = "true|false|" }, csv "t,p\nab,^a\nab,^b\nab,\n")
    local lines, firsts = { "t,p" }, {}
    for row = 1, 300 do
      local width = row * 7 % 50
      lines[row + 1] = ("%s%d,%s(\\d+)"):format(("a"):rep(width), row, ("(a)"):rep(width))
      firsts[row] = width == 0 and row or "a"
    end
    gives({ ["regexp_extract(t, p)"] = table.concat(firsts, "|") }, csv(table.concat(lines, "\n")))
    refuses(csv "t,p\nab,a\nab,(\n", "t rlike p", "line 3", "parenthesis")
    refuses(nil, "regexp_extract('a', 'a', 2)", "no group 2")
    refuses(nil, "repeat('a', 40) || '!a' rlike '^(a+)+$'", "too many steps")
  end)

  it("match like patterns as Lua's own patterns do", function()
    local generator = support.random(4)
    local function word(letters)
      local text = generator:pick(letters)
      for _ = 1, generator:integer(0, 5) do
        text = text .. generator:pick(letters)
      end
      return text
    end
    local rows, expected = {}, {}
    for row = 1, 500 do
      rows[row] = { t = word { "a", "b" }, p = word { "a", "b", "%", "%", "_" } }
      local pattern = rows[row].p:gsub("[%%_]", { ["%"] = ".*", _ = "." })
      expected[row] = tostring(rows[row].t:find("^" .. pattern .. "$") ~= nil)
    end
    assert.are.equal(table.concat(expected, "|"), cells(dr.fromRows(rows), "t like p"))
  end)

  it("fix random values when the operator is called", function()
    local text = "n\n" .. ("1\n"):rep(300)
    local random = csv(text):deriveFields { derivedFields = "rand() as r, uuid() as u" }
    assert.are.equal(random:toText(), random:toText())
    assert.are.equal(300, random:removeDuplicates { groupKeys = "r" }:count())
    local seeded = cells(csv(text), "rand(5)")
    support.eachSetting(function()
      assert.are.equal(seeded, cells(csv(text), "rand(5)"))
    end)
  end)
end)

describe("random expressions", function()
  -- Each maker gives an expression's text, and a function that computes it naively from a row.
  local number, truth

  local function strict(format, compute, generator, depth)
    local left, a = number(generator, depth - 1)
    local right, b = number(generator, depth - 1)
    return format:format(left, right),
      function(row)
        local x, y = a(row), b(row)
        if x and y then
          return compute(x, y)
        end
      end
  end

  local function leaf(generator)
    local name = generator:pick { "a", "b", "c", "null", "2", "-3" }
    return name, function(row)
      return tonumber(row[name] or name)
    end
  end

  -- stylua: ignore
  local ARITHMETIC = {
    { "(%s + %s)", function(x, y) return x + y end },
    { "(%s - %s)", function(x, y) return x - y end },
    { "(sign(%s) * %s)", function(x, y) return x > 0 and y or x < 0 and -y or 0 end },
  }
  -- stylua: ignore
  local COMPARISONS = {
    { "%s < %s", function(x, y) return x < y end },
    { "%s >= %s", function(x, y) return x >= y end },
    { "%s <> %s", function(x, y) return x ~= y end },
    { "%s - %s in (0, 1, 2.5)", function(x, y) return x == y or x - y == 1 or x - y == 2.5 end },
  }

  function number(generator, depth)
    local form = depth == 0 and 0 or generator:integer(0, 4)
    if form == 0 then
      return leaf(generator)
    elseif form <= 2 then
      local operator = generator:pick(ARITHMETIC)
      return strict(operator[1], operator[2], generator, depth)
    end
    local first, a = number(generator, depth - 1)
    local second, b = number(generator, depth - 1)
    if form == 3 then
      return ("coalesce(%s, %s)"):format(first, second),
        function(row)
          return a(row) or b(row)
        end
    end
    local condition, test = truth(generator, depth - 1)
    return ("if(%s, %s, %s)"):format(condition, first, second),
      function(row)
        return (test(row) and a or b)(row)
      end
  end

  function truth(generator, depth)
    if depth <= 1 or generator:chance(0.3) then
      local operator = generator:pick(COMPARISONS)
      return strict(operator[1], operator[2], generator, math.max(depth, 1))
    end
    local left, a = truth(generator, depth - 1)
    local right, b = truth(generator, depth - 1)
    local deciding = generator:chance(0.5)
    return ("not (%s %s %s)"):format(left, deciding and "or" or "and", right),
      function(row)
        local x, y = a(row), b(row)
        if x == deciding or y == deciding then
          return not deciding
        elseif x ~= nil and y ~= nil then
          return deciding
        end
      end
  end

  it("agree with a naive model", function()
    local columns = { id = "id", a = "integer", b = "decimal", c = "integer" }
    support.eachSetting(function(settings)
      for seed = 1, 15 do
        local generator = support.random(seed * 100 + settings.threads + settings.batchBytes)
        local input = support.randomTable(generator, { columns = columns, rows = seed * 20 })
        local source, compute = number(generator, 4)
        local predicate, test = truth(generator, 4)
        local expected = {}
        for _, row in ipairs(input.rows) do
          expected[#expected + 1] = test(row) and { id = tonumber(row.id), v = compute(row) } or nil
        end
        local result = csv(input.text):filterRows({ predicate = predicate }):deriveFields {
          derivedFields = { "id", { "v", source } },
          dropUnderivedFields = true,
        }
        assert.are.same(expected, result:toRows(), predicate .. "; " .. source)
      end
    end)
  end)
end)

describe("any function", function()
  local data =
    csv 'n,t,d,b\n-1.5,"añ,b",2021-01-31,yes\n1e308,%_\\,0001-01-01,no\n,,,\n0, ,9999-12-31,no\n'
  local arguments = {}
  local ODD = "n t d b null 0 -1 2 1e300 -1e300 1e-300 -9223372036854775808 9223372036854775807 "
    .. "123456789012345678901234.5 '' 'é' '(.)' 'day' 'month' 'YYYY' '$.a' if(b,n,t) coalesce(d,null)"
  for argument in ODD:gmatch "%S+" do
    arguments[#arguments + 1] = argument
  end

  it("gives a result or explains itself, whatever its arguments", function()
    local generator = support.random(9)
    for _, declaration in ipairs(functions.listed) do
      for _ = 1, 12 do
        local chosen = {}
        local least, most = functions.arity(declaration)
        for place = 1, generator:integer(least, math.min(most, 4)) do
          chosen[place] = generator:pick(arguments)
        end
        local source = ("%s(%s)"):format(declaration.name, table.concat(chosen, ", "))
        local ok, problem = pcall(cells, data, source)
        local is_explained = ok or problem:find "deriveFields: " or problem:find "line %d"
        assert.is_truthy(
          is_explained and (ok or not problem:find "limpa/"),
          source .. ": " .. problem
        )
      end
    end
  end)
end)
