---@meta

---@class limpa.core
---@field dialect fun(data: limpa.Dataset): table, table
