-- Cleans a CRM's export of contacts: one row for each person, with tidy names, dates and money.
-- IDs and postcodes keep their leading zeros, since nothing asks to change them.
local here = arg[0]:match "^.*/" or ""

local countries =
  { ["USA"] = "United States", ["U.S.A."] = "United States", PT = "Portugal", germany = "Germany" }

local tidy = dr.read(here .. "contacts.csv")
  :remapFields { rename = { ["Contact ID"] = "id", ["Full Name"] = "name", ["E-mail"] = "email" } }
  :remapFields { case = "snake" }
  :fillClean {
    rules = {
      { column = "__all__", action = "collapseWhitespace" },
      { column = "name", action = "toTitleCase" },
      { column = "email", action = "toLowerCase" },
      { column = "country", action = "recode", value = countries },
      { column = "last_contact", action = "toDate", dateFormat = "MM/DD/YYYY" },
      { column = "deal_value", action = "toNumber" },
    },
  }

-- The latest row of each address stays. People with no address are not taken for one person.
local people = tidy:removeDuplicates { groupKeys = "email", sortKeys = "last_contact desc" }
people:write "out/contacts.csv"

print "Wrote out/contacts.csv:"
print(people:selectFields {
  fieldNames = { "id", "name", "country", "postcode", "last_contact", "deal_value" },
})
print "\nOlder rows that were dropped:"
print(people.duplicates:selectFields { fieldNames = { "id", "email", "last_contact" } })
print "\nAddresses to ask for again:"
print(
  people
    :filterRows { predicate = "email is null or email not like '%@%.%'" }
    :selectFields { fieldNames = { "name", "email" } }
)
