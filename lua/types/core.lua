---@meta limpa.core
-- The private C module. A function that can fail gives nil, a message and a kind, for plan.check.

---@class limpa.core
---@field null lightuserdata
---@field version string
---@field dataset_metatable table
---@field modules fun(): string[]
---@field has_module fun(name: string): boolean
---@field configure fun(settings: table)
---@field notices fun(): string[]?
---@field where fun(): string
---@field excerpt fun(text: string): string
---@field nearest fun(name: string, candidates: string[]): string?
---@field node fun(operator: string, options: table, inputs: limpa.Dataset[], details: limpa.Details): limpa.Dataset?, string?, string?
---@field is_dataset fun(value: any): boolean
---@field details fun(data: limpa.Dataset): limpa.Details
---@field names fun(data: limpa.Dataset): string[]
---@field resolve fun(data: limpa.Dataset, name: string, step: string?): string?, any, string?
---@field fields fun(data: limpa.Dataset): table[]?, string?, string?
---@field close_source fun(data: limpa.Dataset): boolean?, string?, string?
---@field start fun(roots: limpa.Dataset[]): limpa.CoreRun?, string?, string?
local core = {}

---@class limpa.CoreRun
---@field step fun(self: limpa.CoreRun, milliseconds: number): boolean?, string?, string?
---@field close fun(self: limpa.CoreRun)
---@field progress fun(self: limpa.CoreRun): table
---@field counts fun(self: limpa.CoreRun): limpa.StepCounts[]
---@field rows fun(self: limpa.CoreRun, root: integer?): integer
---@field result fun(self: limpa.CoreRun, root: integer?): string
---@field collected fun(self: limpa.CoreRun, root: integer, details: limpa.Details): limpa.Dataset?, string?, string?

return core
