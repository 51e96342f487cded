-- Drives a program on a real pseudo-terminal, 80 columns wide, through a private tmux server.
local assert = require "luassert"
local support = require "support"
local system = require "system"

local Terminal = {}
Terminal.__index = Terminal

local PATIENCE = 120 -- seconds; it matters only to a test that is failing

function Terminal:tmux(...)
  local words = { "tmux -u -f /dev/null -S", support.quote(self.socket) }
  for _, word in ipairs { ... } do
    words[#words + 1] = support.quote(word)
  end
  return support.shell(table.concat(words, " "), { folder = self.folder }).stdout
end

-- Runs a shell command in `folder`. When it ends, the screen says "[status N]".
function Terminal.open(command, folder)
  local self = setmetatable({ socket = support.file "socket", folder = folder }, Terminal)
  local script =
    'trap : INT; unset NO_COLOR; export HOME=%s PATH=%s:$PATH; %s; echo "[status $?]"; read _'
  script = script:format(support.quote(folder), support.quote(support.build), command)
  self:tmux("new-session", "-d", "-x", "80", "-y", "100", "sh", "-c", script)
  return self
end

function Terminal:close()
  self:tmux "kill-server"
end

-- What is on the screen; with `coloured`, the escapes that colour it too.
function Terminal:screen(coloured)
  return (self:tmux("capture-pane", coloured and "-pe" or "-p"):gsub("%s+$", ""))
end

-- Waits until the screen matches a Lua pattern, and gives it.
function Terminal:await(pattern)
  local deadline = os.time() + PATIENCE
  repeat
    local screen = self:screen()
    if screen:find(pattern) then
      return screen
    end
    system.sleep(0.02)
  until os.time() > deadline
  assert(false, ("%q never appeared in:\n%s"):format(pattern, self:screen()))
end

function Terminal:type(text)
  self:tmux("send-keys", "-l", "--", text)
end

-- Presses keys, by tmux's names: "Enter", "Up", "C-c".
function Terminal:press(...)
  self:tmux("send-keys", ...)
end

-- Enters a line at an empty prompt, and gives what is printed before the next.
function Terminal:enter(line)
  local before = self:await "\n>>?$"
  self:type(line .. "\r")
  local _, count = before:gsub("\n", "")
  local screen = self:await("^" .. ("[^\n]*\n"):rep(count + 1) .. ".*%f[^\n]>>?$")
  return screen:sub(#before + 1):match "\n(.*)\n" or ""
end

return Terminal
