-- Replaces a file of Lua source with its bytecode: precompile.lua FILE CHUNK_NAME.
local path, chunk_name = ...

local source = assert(io.open(path, "rb"))
local chunk = assert(load(source:read "*a", chunk_name))
assert(source:close())

local target = assert(io.open(path, "wb"))
assert(target:write(string.dump(chunk)))
assert(target:close())
