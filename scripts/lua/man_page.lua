-- Gives the lines of docs/limpa.1.
local usage = require "limpa.cli.usage"

local lines = {
  '.\\" scripts/generate writes this file from lua/limpa/cli/usage.lua.',
  ('.TH LIMPA 1 "" "Limpa %s"'):format(dr.version),
  ".SH NAME",
  "limpa \\- a data-cleansing runtime",
}

---Adds a request, and text in which nothing is one.
local function add(request, ...)
  lines[#lines + 1] = request
  for _, text in ipairs { ... } do
    lines[#lines + 1] = "\\&"
      .. text:gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("'", "\\(aq"):gsub("`", "")
  end
end

---@param flags limpa.Flag[]
local function add_flags(flags)
  for _, flag in ipairs(flags) do
    add(".TP", flag.names:gsub(" ", ", ") .. (flag.value and " " .. flag.value or ""), flag.help)
  end
end

---@param examples string[]
local function add_examples(examples)
  add ".PP"
  add(".EX", table.unpack(examples))
  add ".EE"
end

add ".SH SYNOPSIS"
for _, form in ipairs(usage.forms) do
  add(".TP", form[1], form[2])
end
add(".SH DESCRIPTION", usage.summary)
add(".PP", "Data goes to standard output, and everything else to standard error.")
add ".SH OPTIONS"
add_flags(usage.flags)
add_flags {
  { names = "-h --help", help = "Describe the program, or a command." },
  usage.version,
  usage.completion,
}
add ".SH COMMANDS"
for _, command in ipairs(usage.commands) do
  add(".SS " .. command.name, command.summary)
  add_flags(command.flags)
  add_examples(command.examples)
end
add ".SH ENVIRONMENT"
add(".TP", "NO_COLOR", "If set, nothing is coloured.")
add(
  ".TP",
  "LIMPA_HISTORY",
  "The REPL's history file, in place of ~/.limpa_history. If empty, none is kept."
)
add(".SH EXIT STATUS", "0 on success. 1 on any error, and when validate or diff finds something.")
add ".SH EXAMPLES"
add_examples(usage.examples)

return lines
