-- Runs one job on Limpa: limpa job.lua JOBS.lua JOB DATA OUT. With no JOB, it lists the jobs.
local jobs, job, folder, target = dofile(arg[1]), arg[2], arg[3], arg[4]

local function read(name, options)
  return dr.read(folder .. "/" .. name, options)
end

if job then
  local now = require("limpa.core").milliseconds
  local start, used = now(), os.clock()
  jobs[job](read):write(target)
  if job == "rows_1000" then -- without the start of the process, as the peers are
    print((now() - start) / 1000, os.clock() - used)
  end
else
  for name in pairs(jobs) do
    print(name)
  end
end
