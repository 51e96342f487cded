---@type limpa.Declaration
return {
  topic = "Reading and writing",
  summary = "Turns cells such as `fire;ice` into lists, and `wood:3;iron:1` into maps.",
  details = "They are then nested values in JSON, in Lua source and in `toRows`. Items are trimmed. "
    .. "They are numbers, or booleans, only if all the column's items are.",
  operator = "nest_fields",
  options = {
    { name = "lists", type = "columns", help = "The columns that hold lists." },
    { name = "maps", type = "columns", help = "The columns that hold maps." },
    { name = "separator", type = "string", default = ";", help = "What lies between items." },
    { name = "keySeparator", type = "string", default = ":", help = "What follows a map's key." },
  },
  example = [[
local items = dr.readDelimitedText{text = "id,tags,cost\naxe,fire;ice,wood:3;iron:1\n"}
items:nestFields{lists = "tags", maps = "cost"}:write("-", {format = "lua"})]],
}
