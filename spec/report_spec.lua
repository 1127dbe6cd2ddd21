local browser = require "spec.support.browser"
local contains = require "spec.support.text".contains
local json = require "dkjson"
local path = require "pl.path"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local FILL = [[
  import java.util.*;
  public class Fill {
    record Row(byte[] data) {}
    static List<Row> rows = new ArrayList<>();
    public static void main(String[] args) {
      while (args.length == 0) rows.add(new Row(new byte[1000]));
      System.out.print(args[0]);
      System.exit(3);
    }
  }]]

local sandbox
before_each(function() sandbox = Sandbox.new { ["Fill.java"] = FILL } end)
after_each(function() sandbox:remove() end)

local function report(script)
  sandbox:write("a.lua", 'local moonjar = require "moonjar"\n' .. script)
  return sandbox:moonjar { "--report", "r.html", "a.lua" }
end

---What a page is drawn from.
local function data()
  return json.decode(utils.readfile(sandbox:path "r.html"):match 'application/json">(.-)</script>')
end

describe("a report #report", function()
  it("leads with the cause, charts the run's own numbers, drills down, and leaves the run as it was", function()
    local outcome = report [[
      local vm <close> = moonjar.new { java = "Fill.java", heap = "8m" }
      local after = {}
      vm:on("gc_end", function(e) after[#after + 1] = e.after end)
      local result = vm:run "Fill"
      print(require "dkjson".encode { after = after, heap = result.oom.memory.heap, print = result.fingerprint })]]
    local run = json.decode(outcome.stdout)
    assert.equal(run.print, json.decode(sandbox:moonjar { "a.lua" }.stdout).print)

    local page = browser.ask(sandbox, "r.html", [[
      const { datasets } = Chart.getChart(all("canvas")[0]).data;
      const series = Object.fromEntries(datasets.map(set => [set.label, set.data]));
      const marks = [...series["minor collection"], ...series["full collection"] ];
      const seen = {
        first: document.querySelector(".card").textContent, blamed: texts(".path .own code"),
        whole: document.body.innerText,
        after: marks.sort((a, b) => a.collection.number - b.collection.number).map(mark => mark.y),
        shortage: series.shortage[0].y, limit: series.limit.at(-1).y,
        fits: document.documentElement.scrollWidth <= innerWidth,
      };
      all(".branch").find(row => row.textContent.includes("java.util.ArrayList")).click();
      seen.branches = texts(".branch code");
      all(".flame .own").at(-1).click();
      seen.zoomed = texts(".flame > button")[0];
      const select = all("select")[0];
      select.selectedIndex = 0;
      select.onchange();
      seen.first_after = Chart.getChart(select.nextSibling.firstChild).data.datasets[1].data.reduce((a, b) => a + b);
      return seen;]], 500)
    assert.matches("^Out of heap%..*Fill%.rows.*Fill%.java:6", page.first)
    assert.same({ "static Fill.rows" }, page.blamed)
    assert.same({ run.after, run.heap.used, run.heap.max }, { page.after, page.shortage, page.limit })
    assert.equal(run.after[1], page.first_after)
    assert.same({ "java.lang.Object[]", "Fill$Row", "byte[]" }, page.branches)
    assert.matches("^Fill%.main:6", page.zoomed)
    contains(run.print, page.whole)
    assert.is_true(page.fits)
  end)

  it("shows names, values, output and errors as text", function()
    local odd = "</script><img src=x><!-- {{data}} 堆"
    sandbox:write("Odd.java", [[
      class Odd extends ClassLoader {
        static java.util.List<Object> kept = new java.util.ArrayList<>();
        public static void main(String[] args) throws Exception {
          System.out.print(args[0]);
          Thread.currentThread().setName(args[0]);
          String file = new String(Odd.class.getResourceAsStream("Row12345.class").readAllBytes(), "ISO-8859-1");
          byte[] bytes = file.replace("\10Row12345", "\11</script>").getBytes("ISO-8859-1");
          var make = new Odd().defineClass(null, bytes, 0, bytes.length).getDeclaredConstructor();
          make.setAccessible(true);
          while (true) kept.add(make.newInstance());
        }
      }
      class Row12345 { long a, b, c, d, e, f, g, h; }]])
    local outcome = report(([[
      local odd = %q
      local flags = { "-Dsun.reflect.inflationThreshold=1000000" }
      moonjar.new { java = "Odd.java", heap = "4m", flags = flags }:run("Odd", odd)
      moonjar.table { { [odd] = odd .. "\255" } }
      moonjar.plot { rows = { { x = odd, y = 7 } }, x = "x", y = "y", title = odd }
      error(odd)]]):format(odd))
    assert.equal(1, outcome.code)
    local page = browser.ask(sandbox, "r.html", [[return {
      cells: texts("td").join("\n"), blocks: texts("pre"), added: all("img, main script").length,
      plot: Chart.getChart(all("canvas").at(-1)).data.datasets[0].data,
    };]])
    assert.equal(0, page.added)
    contains("\n<.script>\n", page.cells)
    contains(odd .. "\\xff", page.cells)
    assert.same({ "a.lua:7: " .. odd, odd }, { page.blocks[1], page.blocks[2] })
    assert.same({ { x = odd, y = 7 } }, page.plot)
  end)

  it("of specs has the memory of those that fail, and of no others", function()
    sandbox:write("spec/a_spec.lua", [[
      local function run(...)
        local vm <close> = require "moonjar".new { java = "../Fill.java", heap = "4m" }
        return vm:run("Fill", ...)
      end
      it("exits", function() assert.equal(3, run "bye".exit_code) end)
      it("fits", function() require "moonjar.assert".completes(run()) end)]])
    assert.equal(1, sandbox:moonjar { "spec", "--report", "r.html" }.code)
    assert.same({ "1 of 2 specs failed", "Out of heap." }, browser.ask(sandbox, "r.html", 'return texts("h1");'))
  end)

  for _, command in ipairs { "run", "explain" } do
    it("of moonjar " .. command .. " keeps the program's output and exit code", function()
      local classes = require "moonjar".compile(FILL)
      local outcome = sandbox:moonjar { command, "--report", "r.html", "-cp", classes, "Fill", "--report" }
      assert.same({ 3, "--report" }, { outcome.code, outcome.stdout:match "[^\n]*" })
      contains("No shortage", data().sections[1].verdict)
    end)
  end

  it("stays small however many collections there are", function()
    report [[moonjar.new { heap = "4m", young = "256k", java = [=[class Churn { static Object last;
      public static void main(String[] a) { for (int i = 0; i < 3000; i++) last = new byte[40_000]; }
    }]=] }:run "Churn"]]
    local timeline = data().sections[1].timeline
    assert.is_true(timeline.minor > 2000)
    assert.is_true(#timeline.collections >= 64 and #timeline.collections <= 520)
    assert.is_true(timeline.collections[#timeline.collections].number > 0.95 * timeline.minor)
    assert.is_true(path.getsize(sandbox:path "r.html") < 500 * 1024)
  end)

  it("cuts a long table short, thins a long plot, and says so", function()
    report [[
      local rows = {}
      for i = 1, 6000 do rows[i] = { n = i, square = i * i } end
      moonjar.table(rows)
      moonjar.plot { rows = rows, x = "n", y = "square" }]]
    local listed, plot = table.unpack(data().sections)
    assert.same({ 5000, "The first 5000 of 6000 rows." }, { #listed.rows, listed.note })
    local values = plot.series[1].values
    assert.same({ 5000, 5000, 1, 6000 * 6000 }, { #plot.labels, #values, values[1], values[5000] })
    contains("(5000 of 6000 rows)", plot.title)
  end)

  it("is refused before the run if its name is missing or cannot be written", function()
    sandbox:write("a.lua", "print 'ran'")
    for name, message in pairs { ["a.lua"] = "a name that ends in .html", ["a.lua/r.html"] = "cannot write a.lua/r" } do
      local outcome = sandbox:moonjar { "--report", name, "a.lua" }
      assert.same({ 1, "" }, { outcome.code, outcome.stdout })
      contains(message, outcome.stderr)
    end
    assert.equal("print 'ran'", utils.readfile(sandbox:path "a.lua"))
  end)
end)
