-- Clusters a file, with no options: cluster.lua IN OUT.
dr.read(arg[1]):clusterDuplicates():write(arg[2])
