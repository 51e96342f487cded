-- Each player's best score, worked out while the game keeps drawing. It needs the module built for
-- LuaJIT:  LUA_CPATH="../../../build-luajit/?.so;;" love .
local dr = require "limpa"
local love = require "love"

local run
local lines = {}

function love.load()
  -- Through love.filesystem, the file is found inside a .love archive too.
  run = dr.readDelimitedText({ text = love.filesystem.read "scores.csv" })
    :removeDuplicates({ groupKeys = "player", sortKeys = "score desc", ignoreCase = true })
    :sort({ sortKeys = "score desc" })
    :start()
end

function love.update()
  if not run or not run:step(2) then
    return
  end
  for row in run:result():rows() do
    lines[#lines + 1] = row.player .. " " .. row.score
  end
  run = nil
  if not love.graphics then
    print(table.concat(lines, "\n"))
    love.event.quit()
  end
end

function love.draw()
  love.graphics.print(run and "Loading..." or table.concat(lines, "\n"), 20, 20)
end
