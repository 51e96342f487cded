-- Mends a greenhouse's sensor log, which has comments, decimal commas, repeated and late packets,
-- a code for "no answer", and the 85 °C that a probe reports just after it resets.
local here = arg[0]:match "^.*/" or ""

local readings = dr.read(here .. "greenhouse.log", { lineComment = "#", nullValues = "-999" })
  :removeDuplicates { groupKeys = { "probe", "time" } }
  :sort { sortKeys = { "probe", "time" } }
  :deriveFields { derivedFields = "case when celsius < 60 then celsius end as celsius" }

-- A short gap is bridged. A long one stays empty: a made-up half hour would pass for a measurement.
local bridge = { by = "time", maxGap = "20 minutes" }
local mended = readings:replaceMissingValues {
  groupKeys = "probe",
  replaceSpecifications = { ReplaceSpecification.interpolate({ "celsius", "humidity" }, bridge) },
}
mended:write "out/greenhouse.csv"

print "Wrote out/greenhouse.csv:"
print(mended)
print "\nBy probe:"
print(mended:group {
  groupKeys = "probe",
  aggregations = "count(celsius) as readings, min(celsius) as low, max(celsius) as high",
})
