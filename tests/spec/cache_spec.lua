local chains = require "dirty_chains"

-- The first seeds once showed a difference.
local seeds = { 336, 427, 445, 652, 829, 952, 1317, 1916, 1931, 2651 }
for seed = 1, 300 do
  seeds[#seeds + 1] = seed
end

describe("cache", function()
  it("changes no result, wherever in a chain it is", function()
    for _, seed in ipairs(seeds) do
      local chain = chains.random(seed)
      local expected = chains.outcome(chain)
      for place = 0, #chain do
        local cached = chains.outcome(chain, function(data, done)
          return done == place and data:cache()
        end)
        assert.equal(expected, cached, ("seed %d, after step %d"):format(seed, place))
      end
    end
  end)
end)
