-- The parts of a workbook, with a form feed between them; those left out are the usual ones. The size
-- of a batch changes nothing.
local dr = require "limpa"
local native = require "native"
local support = require "support"

local function links(...)
  local link = '<Relationship Id="%s" Type="x/%s" Target="%s"/>'
  return "<R>" .. link:rep(select("#", ...) / 3):format(...) .. "</R>"
end

local function sheet(rows)
  return "<worksheet><sheetData>" .. rows .. "</sheetData></worksheet>"
end

local NAMES = { "xl/s", "xl/t", "xl/f", "xl/b", "xl/_rels/b.rels", "_rels/.rels" }
local USUAL = {
  sheet '<row><c t="s"><v>0</v></c></row><row><c s="1"><v>60.5</v></c><c s="2"><v>1</v></c></row>',
  "<sst><si><t>a_x000D_</t></si><si><r><t>é</t></r><rPh><t>e</t></rPh></si></sst>",
  '<s><numFmts><numFmt numFmtId="164" formatCode="[h]:mm\\ &quot;d&quot;"/></numFmts>'
    .. '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></s>',
  '<workbook><workbookPr date1904="0"/><sheets><sheet name="A" r:id="a"/></sheets></workbook>',
  links("a", "worksheet", "/xl/s", "b", "styles", "../xl/f", "c", "sharedStrings", "t"),
  links("a", "officeDocument", "xl/b"),
}

-- Whole numbers, least byte first, from pairs of a size and a value.
local function pack(size, value, ...)
  local bytes = ""
  for place = 0, size - 1 do
    bytes = bytes .. string.char(math.floor(value / 256 ^ place) % 256)
  end
  return ... and bytes .. pack(...) or bytes
end

-- An archive with no compression.
local function zip(parts)
  local files, directory = "", ""
  for place, name in ipairs(NAMES) do
    local text = parts[place] or USUAL[place]
    local facts = pack(2, 20, 8, 0, 4, native.crc32(text), 4, #text, 4, #text, 4, #name)
    directory = directory .. "PK\1\2\20\0" .. facts .. pack(10, 0, 4, #files) .. name
    files = files .. "PK\3\4" .. facts .. name .. text
  end
  local counts = pack(4, 0, 2, #NAMES, 2, #NAMES, 4, #directory, 4, #files, 2, 0)
  return support.write(support.scratch "a.xlsx", files .. directory .. "PK\5\6" .. counts)
end

assert(dr.read(zip {}):count() == 1)

local seeds = {
  sheet '<row r="2"><c r="B2" t="inlineStr"><is><t>a</t></is></c></row><row r="5"><c r="C5" t="b"><v>1</v></c></row>',
  sheet '<row><c t="str"><f>A1</f><v>_xD83D_</v></c></row><row><c t="e"><v>#N/A</v></c><c><f>1</f></c></row>',
  sheet '<row><c><v>1.0999999999999999E-2</v></c></row><row><c t="d"><v>2021-03-04T05:06</v></c></row>',
  '<w><sheetData><row><c t="s"><v>1</v></c></row></sheetData><mergeCells><mergeCell ref="A1:B2"/></mergeCells></w>',
}
for place, part in ipairs(USUAL) do
  seeds[#seeds + 1] = ("\f"):rep(place - 1) .. part
end

local OPTIONS = { {}, { header = false }, { range = "A1:C9" } }

return {
  seeds = seeds,
  check = function(input)
    local parts, place = {}, 0
    for part in (input .. "\f"):gmatch "([^\f]*)\f" do
      place = place + 1
      parts[place] = part ~= "" and part or nil
    end
    local path = zip(parts)
    support.steady(function()
      local data = dr.read(path, OPTIONS[#input % #OPTIONS + 1])
      return data:limitRows({ count = 100 }):toText { format = "json" }
    end)
  end,
}
