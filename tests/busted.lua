-- Starts busted with the module that was built in $LIMPA_BUILD. scripts/test runs this.
package.cpath = assert(os.getenv "LIMPA_BUILD") .. "/?.so;" .. package.cpath
package.path = "tests/spec/?.lua;" .. package.path

-- Loaded first, these are shared where several specs run together; busted would load them for each.
require "limpa"
require "support"

require "busted.runner" { standalone = false }
