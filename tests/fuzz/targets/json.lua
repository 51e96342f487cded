-- A byte that chooses options, then JSON. The size of a batch changes nothing, and what is written
-- reads back.
local dr = require "limpa"
local support = require "support"

local OPTIONS = {
  {},
  { flatten = true },
  { path = "data.items" },
  { lines = true, onError = "keep" },
  { onError = "reject", flatten = true },
  { onError = "null" },
}

return {
  seeds = {
    '\0[{"id": 1, "price": 1.10, "tags": ["a", {"b": null}]}, {"id": 2e3, "ok": true}]',
    '\1{"a": {"b": "\\u00e9\\ud83d\\ude00\\n", "c": {}}, "a.b": 123456789012345678901234}',
    '\2{"n": [1], "data": {"items": [{"x": "\\"]"}, {"x": -0.0}]}}',
    '\3{"a": 1}\n\n{"a": \n[2]\n{"a": "\255"}\n',
    '\4[{"a": {"b": 1}}, 5, {"a": 1, "a": 2}]',
    '\5[[1, 2], [3], "x"]',
  },
  check = function(input)
    local options, text = support.choose(OPTIONS, input)
    local data
    local written = support.steady(function()
      data = dr.readJSON(support.with(options, "text", text))
      return data:toText { format = "json" }
    end)
    if written then
      support.same(written, dr.readJSON({ text = written }):toText { format = "json" })
      support.try(data.toRows, data)
      support.try(data.toText, data, { format = "lua" })
    end
  end,
}
