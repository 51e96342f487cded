---@meta

---@class limpa.core
---@field width fun(text: string): integer the columns that it takes on a terminal
