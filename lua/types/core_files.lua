---@meta

---@class limpa.core
---@field glob fun(pattern: string): string[]?, string?, string?
---@field allow_readers fun()
