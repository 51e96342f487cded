-- What the fuzz targets share.
local dr = require "limpa"

local support = {}

function support.write(path, content)
  local file = assert(io.open(path, "wb"))
  assert(file:write(content))
  assert(file:close())
  return path
end

-- The path of a file that is this run's alone.
function support.scratch(name)
  return os.getenv "LIMPA_FUZZ_SCRATCH" .. "/" .. name
end

-- Writes the target's seeds, and gives its check.
function support.start()
  dr.configure { onNotice = function() end }
  local target = dofile(os.getenv "LIMPA_FUZZ_TARGET")
  for place, seed in ipairs(target.seeds) do
    support.write(os.getenv "LIMPA_FUZZ_SEEDS" .. "/seed-" .. place, seed)
  end
  return target.check
end

-- What `body` gives, or nil if Limpa refuses. An error of Lua's own is no refusal.
function support.try(body, ...)
  local ok, result = pcall(body, ...)
  if ok then
    return result
  end
  local message = result:gsub("^%S+:%d+: ", "") -- further on it may quote the input
  local is_accident = result:find "^limpa/[%w/_]+%.lua:%d+:" or message:find "^bad argument #"
  assert(not is_accident, result)
  return nil, result
end

function support.same(expected, actual)
  if expected ~= actual then
    error(("%q is not %q"):format(tostring(actual), tostring(expected)), 2)
  end
end

-- As `try`, and the result must not depend on the size of a batch, if it fits in memory.
function support.steady(body)
  dr.configure { batchBytes = 16 }
  local small, small_problem = support.try(body)
  dr.configure { batchBytes = 4096 }
  local large, large_problem = support.try(body)
  if not (small_problem or large_problem or ""):find "out of memory under a limit" then
    support.same(large, small)
  end
  return large
end

-- One of `choices`, by the input's first byte, and the rest of the input.
function support.choose(choices, input)
  return choices[(input:byte() or 0) % #choices + 1], input:sub(2)
end

function support.with(options, name, value)
  local copy = { [name] = value }
  for key, each in pairs(options) do
    copy[key] = each
  end
  return copy
end

return support
