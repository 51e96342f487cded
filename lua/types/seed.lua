---@meta

---@class limpa.core
---@field seed fun(): integer
