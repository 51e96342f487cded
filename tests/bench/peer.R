# Runs one job on data.table: Rscript peer.R JOBS.R JOB DATA OUT. It answers as peer.py does.
suppressMessages(library(data.table))
setDTthreads(0)
args <- commandArgs(TRUE)
read <- function(name, ...) fread(file.path(args[3], paste0(name, ".csv")), na.strings = "", ...)
source(args[1])
job <- jobs[[args[2]]]
times <- if (is.null(job)) rep(Inf, 3) else system.time(fwrite(job(), args[4]))
cat(times[[3]], times[[1]] + times[[2]], "\n")
