-- An expression, or after a NUL the choices that build one, which reach further into the functions
-- than edits of text do. The size of a batch changes nothing, and the result is well-formed text.
local dr = require "limpa"
local functions = require "limpa.expression.functions"
local support = require "support"

local TABLE = [[
n,x,s,d,t,b,j
1,-2.50,Zoë ß,2021-03-31,2021-03-04T05:06:07.5Z,true,"{""a"":[1]}"
9223372036854775807,1e300," a,""b"" ",0001-01-01,9999-12-31 23:59:59,no,[]
,0,,,,,
]]
local source = dr.readDelimitedText { text = TABLE }
local ATOMS = {}
for atom in
  ([[n x s d t b j null true 0 1 -1 2 0.5 40 400 -9223372036854775808 1e18 1e-300 '' 'é' '%a_'
  '(.)(b)?' '$2' '$.a[0]' 'month' 'day' 'YYYY-MMM-DD' '2020-02-29' '1,5']]):gmatch "%S+"
do
  ATOMS[#ATOMS + 1] = atom
end
local FORMS = { "(@ + @)", "(@ - @)", "(@ * @)", "(@ / @)", "(@ % @)", "(@ div @)", "(@ || @)" }
for form in
  ([[@ = @;@ < @;@ <=> @;@ and @;@ or not @;@ in (@, @);@ like @;@ rlike @;@ is null;- @;
@ between @ and @;case @ when @ then @ else @ end;@ + interval 7 month;cast(@ as int);@::string;
try_cast(@ as date);try_cast(@ as timestamp);try_cast(@ as boolean);cast(@ as decimal(5, 2));
sum(@) over (order by n rows between 1 preceding and current row);lag(@) over (partition by b);
median(@) over ()]]):gmatch "[^;\n]+"
do
  FORMS[#FORMS + 1] = "(" .. form .. ")"
end

local seeds = { "n * x as y, y + 1 -- why", "`s` || 'it''s' /* a */", "\0\200\1\2\3\130\4\5\6" }
for _, each in ipairs(functions.listed) do
  seeds[#seeds + 1] = each.example
  local least, most = functions.arity(each)
  for count = least, math.min(most, least + 2) do
    FORMS[#FORMS + 1] = each.name .. "(" .. ("@, "):rep(count):sub(1, -3) .. ")"
  end
end

local function build(choices)
  local place = 1
  local function term()
    local choice, detail = choices:byte(place + 1, place + 2)
    if not detail or choice < 128 or place > 40 then
      place = place + 1
      return ATOMS[(choice or 0) % #ATOMS + 1]
    end
    place = place + 2
    return (FORMS[(choice % 128 * 256 + detail) % #FORMS + 1]:gsub("@", term))
  end
  return term()
end

return {
  seeds = seeds,
  check = function(input)
    local expression = (input:byte() == 0 and build(input) or input) .. "\nas result"
    local data = support.try(dr.deriveFields, source, { derivedFields = expression })
    local written = data and support.steady(function()
      return data:toText()
    end)
    if written then
      dr.readDelimitedText({ text = written, fieldSeparator = "," }):count()
    end
  end,
}
