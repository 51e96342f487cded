---@meta

---@class limpa.core
---@field findings fun(run: limpa.CoreRun): string[][]
