---@meta

---@class limpa.core
---@field read_small_file fun(path: string): string?, string?, string?
