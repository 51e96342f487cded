local plan = require "limpa.plan"
local rules = require "limpa.rules"

---@type limpa.Declaration
return {
  topic = "Cleansing",
  summary = "Trims, converts, recodes and fills columns, by rules that apply in order.",
  details = 'A rule has a `column` (a name, a list or `"__all__"`), an `action`, a `value` if the '
    .. "action needs one, and any of the other options for itself. The actions are `trimWhitespace`, "
    .. "`collapseWhitespace`, `toLowerCase`, `toUpperCase`, `toTitleCase`, `normalizeUnicode`, "
    .. "`stripAccents`, `toNumber`, `toDate`, `toBoolean`, `nullIf` (a value or a list), `recode` (a "
    .. "table of old to new, or a dataset of `value` and `replacement`), `fillDefault` (a value), "
    .. "`fillForward`, `fillBackward` and `dropNulls`.",
  build = rules.apply,
  options = {
    {
      name = "rules",
      type = "limpa.Rule[]|string",
      check = rules.check,
      fields = rules.fields,
      required = true,
      help = 'A list of rules, or the path of a JSON file {"rules": [...]}.',
    },
    plan.unpack(rules.settings),
  },
  example = [[
local orders = dr.readDelimitedText{text = "name,paid,day\n Ana ,(4.50),12/31/2020\nBo,,1/2/2021\n"}
orders:fillClean{rules = {
  {column = "__all__", action = "trimWhitespace"},
  {column = "paid", action = "toNumber"},
  {column = "paid", action = "fillDefault", value = 0},
  {column = "day", action = "toDate"},
}}:write("-")]],
}
