-- Three things called a pool: the class file's constants, the run-time ones, and the table of strings.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Pools {
    static String literal, folded, built, interned, early, late, unheld;

    static String neverCalled() { return "never needed"; }

    public static void main(String[] args) {
      literal = "moonjar";
      folded = "moon" + "jar";
      built = new StringBuilder("moon").append("jar").toString();
      interned = built.intern();

      early = new StringBuilder("jar").append("moon").toString();
      early.intern();
      late = "jarmoon";

      unheld = Integer.toString(123456).intern();
    }
  }]]

local vm <close> = moonjar.new { java = java }
assert.completes(vm:run "Pools")

print [[
1. The class file's constant pool is a list of names, numbers and text.
2. Loading copies it to metaspace as the run-time constant pool, whose entries are resolved as they are
   used. A string's entry then points to a String object. These are the strings of Pools, after main:
]]
local rows, resolved = {}, {}
for _, constant in ipairs(vm:constants "Pools") do
  if constant.kind == "String" then
    resolved[constant.value] = constant.resolved
    rows[#rows + 1] = { entry = constant.index, text = constant.value, object = constant.resolved and "yes" or "no" }
  end
end
moonjar.table(rows, { "entry", "text", "object" })

print [[

3. The string table is one for the whole VM. Resolving a literal and calling intern() both look there, and
   add their string if its text is new. So some equal strings are one object, and some are not:
]]
local statics, strings, first_holders = vm:statics "Pools", {}, {}
rows = {}
for i, case in ipairs {
  { "literal", '"moonjar"' },
  { "folded", '"moon" + "jar", which javac joins' },
  { "built", "the same text from a StringBuilder" },
  { "interned", "built.intern()" },
  { "early", '"jarmoon" from a StringBuilder, then interned' },
  { "late", 'the literal "jarmoon", first used after that' },
} do
  local field, object = case[1], vm:handle(statics, case[1])
  local earlier = first_holders[object]
  strings[field], first_holders[object] = object, earlier or field
  rows[i] = {
    field = field, value = case[2], space = vm:inspect(object).space,
    object = earlier and ("the same as " .. earlier) or "a new one",
  }
end
moonjar.table(rows, { "field", "value", "object", "space" })

print [[

Every one is in the heap. intern() copies nothing, which is why the last literal is the builder's string.

The table holds its strings weakly. When the fields are cleared, an interned "123456" is collected, while
"moonjar" stays for as long as the class whose literal it is:
]]
local unheld = vm:handle(statics, "unheld")
statics.unheld, statics.literal, statics.folded, statics.interned = nil, nil, nil, nil
assert.collected(unheld)
print(vm:why(strings.literal))

assert.is_true(resolved.moonjar)
assert.is_false(resolved["never needed"])
assert.is_true(strings.literal == strings.folded and strings.literal == strings.interned)
assert.is_true(strings.literal ~= strings.built and strings.early == strings.late)
assert.is_true(#vm:why(strings.literal) > 0)
