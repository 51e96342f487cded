-- `love . --check` needs no display: it loads the scores, prints them and quits.
local love = require "love"

---@param settings table
function love.conf(settings)
  local shown = arg[#arg] ~= "--check"
  settings.window.title = "Best scores"
  settings.modules.window, settings.modules.graphics = shown, shown
  settings.modules.audio, settings.modules.joystick = false, false
end
