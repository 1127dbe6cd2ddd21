-- A Groovy script becomes the same bytecode as Java does, and each one that is evaluated costs metaspace.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local jar = "/usr/share/java/groovy-all.jar"
assert(io.open(jar), "this experiment needs Groovy: sudo apt install groovy"):close()

local vm <close> = moonjar.new { classpath = jar, heap = "128m" }
local scripts, rows = 0, {}
vm:on("class_load", { class = "Script*" }, function() scripts = scripts + 1 end)
local function note(after)
  rows[#rows + 1] = { after = after, scripts = scripts, metaspace = vm:memory().metaspace.used }
end

local SOURCE = "int twice(int n) { n + n }; twice(21)"
local opcodes = {}
local tracing = vm:on("instruction", { class = "Script1", method = "twice" }, function(e)
  opcodes[#opcodes + 1] = e.opcode
end)
note "starting the VM"
local shell = vm:call("groovy.lang.GroovyShell", "new")
local answer = vm:value(vm:call(shell, "evaluate(String)", SOURCE))
tracing:remove()
note "evaluating it once"

print(([[
The JVM knows nothing of Java: it runs class files. Groovy compiles this to one while the program runs,

    %s

and gets %d. The method ends in the instructions that javac would write:

    %s
]]):format(SOURCE, answer, table.concat(opcodes, " ", #opcodes - 3)))

for _ = 1, 20 do vm:call(shell, "evaluate(String)", SOURCE) end
note "evaluating it 20 more times"
local script = vm:call(shell, "parse(String)", SOURCE)
for _ = 1, 10 do vm:call(script, "run") end
note "parsing it once, and running that 10 times"
moonjar.plot { rows = rows, x = "after", y = "metaspace", unit = "bytes", title = "Metaspace in use after" }

local each = (rows[3].metaspace - rows[2].metaspace) // 20
print(([[

The language's compiler and runtime are classes too, which is the first step. Then each evaluate compiles
a new class, even for the same text: %s each here. A server that evaluates a script for each request
fills metaspace that way. Parsing it once made %d class, however often it ran.]])
  :format(moonjar.format_bytes(each), rows[4].scripts - rows[3].scripts))

assert.equal(42, answer)
assert.equal("iload_1 iload_1 iadd ireturn", table.concat(opcodes, " ", #opcodes - 3))
assert.same({ 1, 21, 22 }, { rows[2].scripts, rows[3].scripts, rows[4].scripts })
assert.is_true(rows[2].metaspace > moonjar.bytes "2m" and each > 2000)
