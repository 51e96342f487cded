local dr = require "limpa"
local support = require "support"

local csv, contains = support.csv, support.contains

local MARKUP = "<b id=mark>bold</b></pre></title><img src=x.png>&amp;"

local function page(data)
  local path = support.file "report.html"
  data:write(path)
  return support.read(path), path
end

local function marked_run()
  local input = ("%s,n\n %s,1\nx,2,3\n%s,1\ny,-1\n"):format(MARKUP, MARKUP, MARKUP)
  return csv(input, { onError = "reject" })
    :fillClean({ rules = { column = "__all__", action = "trimWhitespace" } })
    :removeDuplicates()
    :dataQualityAnalyzer({ tests = "n > 0 as positive" }).clean
end

-- The page as Chromium has built it, and a picture of it.
local function browse(path, scheme)
  local folder = support.folder()
  local result = support.shell(table.concat({
    "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking",
    '--disable-component-update --disable-sync $([ "$(id -u)" = 0 ] && echo --no-sandbox)',
    "--user-data-dir=" .. support.quote(folder),
    "--blink-settings=preferredColorScheme=" .. (scheme == "dark" and 0 or 1),
    "--screenshot=" .. support.quote(folder .. "/page.png"),
    "--dump-dom",
    support.quote("file://" .. path),
  }, " "))
  return result.stdout, assert(support.read(folder .. "/page.png"), result.stderr)
end

describe("writeHTML", function()
  it("shows a profile, with its script", function()
    local html =
      page(dr.read(support.file("cans.csv", "size,n\n12 oz,1\n16 oz,\n")):summaryStatistics())
    contains(
      html,
      "<h1>Profile of cans.csv</h1>",
      "1 distinct, 1 missing",
      'class="histogram"',
      "toNumber"
    )
  end)

  it("shows a run's steps, changes, rejects and failures", function()
    support.eachSetting(function()
      contains(
        page(marked_run()),
        "<b>4</b>rows read",
        "1 cell changed",
        "1 row rejected",
        "<del><bdi>·&lt;b",
        "row removed",
        "x,2,3",
        "positive",
        "1 of 1 row"
      )
    end)
  end)

  it("shows cells as they are spelled, and says what a cache has not kept", function()
    local html = page(csv("n\n1.10\n1.10\n"):removeDuplicates():cache())
    contains(html, "<bdi>1.10</bdi>", "1 row fewer", "Changes before a cache")
  end)

  it("takes an empty table, and serves toText, writeAll and --report", function()
    contains(dr.fromRows({}):toText { format = "html", title = "None" }, "<h1>None</h1>")
    local data, path = csv "a\n1\n", support.file "a.html"
    dr.writeAll { { data, support.file "a.csv" }, { data, path } }
    contains(support.read(path), "readDelimitedText")
    assert.equal(
      "a\n1\n",
      support.limpa({ "dedupe", "-", "--report", path }, { input = "a\n1\n1\n" }).stdout
    )
    contains(support.read(path), "removeDuplicates", "1 row fewer")
  end)

  it("keeps markup as text, fetches nothing, and has a dark look, in Chromium", function()
    if support.shell("command -v chromium").status ~= 0 then
      return pending "chromium is not installed"
    end
    for _, data in ipairs { marked_run(), csv(MARKUP .. "\n " .. MARKUP .. "\n"):summaryStatistics() } do
      local _, path = page(data)
      local built, light = browse(path, "light")
      contains(built, "&lt;b id=mark&gt;bold", "&amp;amp;", "default-src 'none'")
      for tag in built:gmatch "<[^>]*>" do
        assert.is_falsy(tag:find "src=" or tag:find "href=" or tag:find "id=" or tag:find "<script")
      end
      assert.is_nil(built:find "url%(" or built:find "@import")
      assert.is_true(light ~= select(2, browse(path, "dark")))
    end
  end)
end)
