-- The item table. A reload takes as many frames as it needs, and replaces the table only if every
-- row is valid.
local dr = require "limpa"

local items = { byId = {}, count = 0 }

local ROWS_PER_MILLISECOND = 500

---@param row table
---@return boolean
local function check(row)
  assert(row.id, "an item needs an id")
  return assert(type(row.price) == "number" and row.price >= 0, "a price must be 0 or more")
end

-- This runs as a coroutine, which each frame resumes with its budget.
---@param path string
local function load(path)
  local run = dr.read(path)
    :fillClean({ rules = { { column = "__all__", action = "trimWhitespace" } } })
    :removeDuplicates()
    :filterRows({ predicate = check })
    :start()
  repeat
  until run:step(coroutine.yield())

  local byId, count, allowance = {}, 0, 0
  for row in run:result():rows() do
    if allowance <= 0 then
      allowance = coroutine.yield() * ROWS_PER_MILLISECOND
    end
    assert(not byId[row.id], "two items have the id " .. row.id)
    byId[row.id], count, allowance = row, count + 1, allowance - 1
  end
  items.byId, items.count = byId, count
end

local loader

---@param path string
function items.reload(path)
  loader = coroutine.create(function()
    load(path)
  end)
end

---Call it every frame.
---@param milliseconds number
---@return string? news when a reload has ended
function items.update(milliseconds)
  if not loader then
    return nil
  end
  local succeeded, problem = coroutine.resume(loader, milliseconds)
  if coroutine.status(loader) ~= "dead" then
    return nil
  end
  loader = nil
  local news = succeeded and "loaded %d items" or "kept the %d items that there were: %s"
  return news:format(items.count, problem)
end

return items
