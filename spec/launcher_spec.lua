local contains = require "spec.support.text".contains
local moonjar = require "moonjar"
local Sandbox = require "spec.support.sandbox"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local SHOW = [[
  package app;
  public class Show {
    public static void main(String[] args) {
      System.out.println(String.join("|", args));
      for (String key : "java.class.path sun.java.command jdk.module.path jdk.module.main x y".split(" "))
        System.out.println(key + "=" + System.getProperty(key));
      System.out.println(Show.class.desiredAssertionStatus());
      System.out.println(Object.class.getModule().isOpen("java.lang", Show.class.getModule()));
    }
  }]]

local sandbox

lazy_setup(function()
  sandbox = Sandbox.new {
    ["Show.java"] = SHOW, script = "#!/bin/false\n" .. SHOW, ["bad.jar"] = "not a jar",
    plain = "-cp app.jar # a comment\r\n-Dx=1\t'-Dy=two words' app.Show\n@kept",
    quoted = '-Dx="a\\tb\\\\ \\\n    c#d"e\'"\'\n-Dy="open\n-ea ""',
    ["Preview.java"] = [[
      class Preview {
        public static void main(String[] args) {
          System.out.println(switch ((Object) 42) { case Integer i && i > 9 -> "large"; default -> "other"; });
        }
      }]],
    marked = "\u{FEFF}-Dx=中文",
  }
  local classes = moonjar.compile(SHOW)
  sandbox:jar("app.jar", classes, "Main-Class: app.Show")
  sandbox:jar("lib/one.jar", classes)
  sandbox:jar("目录/front.jar", moonjar.compile "class Empty {}", "Main-Class: app.Show\nClass-Path: ../lib/one.jar")
  for folder, release in pairs { [""] = 8, ["META-INF/versions/11/"] = 11 } do
    local source = "public class Version { public static void main(String[] a) { System.out.println(%d); } }"
    sandbox:write(("versions/%sVersion.class"):format(folder),
      utils.readfile(moonjar.compile(source:format(release)) .. "/Version.class", true))
  end
  sandbox:jar("versions.jar", sandbox:path "versions", "Main-Class: Version\nMulti-Release: true")
  sandbox:write("loose/app/Show.class", utils.readfile(classes .. "/app/Show.class", true))
  local family = moonjar.compile [[
    public class Orphan { public static void main(String[] a) {} public void take(Gone gone) {} }
    class Gone {}]]
  sandbox:write("orphan/Orphan.class", utils.readfile(family .. "/Orphan.class", true))
  sandbox:jar("modules/app.jar", moonjar.compile { SHOW, "module app {}" })
end)

lazy_teardown(function() sandbox:remove() end)

local function words(line, env)
  local command = { table.unpack(stringx.split(line)) }
  command.env = env
  return command
end

local function run(line, env)
  return sandbox:moonjar(words("run " .. line, env))
end

local function agrees_with_java(line, env)
  local variable, value = next(env or {})
  it((variable and ("%s=%s "):format(variable, value) or "") .. line, function()
    assert.same(sandbox:java(words(line, env)), run(line, env))
  end)
end

describe("moonjar run launches as java does:", function()
  for _, line in ipairs {
    "-cp app.jar app.Show a -b @plain",
    "--class-path=missing:lib/*:none/* app/Show",
    "-Djava.class.path=app.jar -Dx -Dy=1 -Dy=2=3 app.Show",
    "-cp ignored -jar -Dx=1 app.jar a",
    "-p modules -m app/app.Show a",
    "--module-path=modules --add-opens java.base/java.lang=app --module=app/app.Show",
    "--add-opens java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED -jar app.jar",
    "-ea:app... -jar app.jar",
    "-ea -disableassertions:app.Show -jar app.jar",
    "@plain @also @@this",
    "-server -Xint -Xshare:auto -XX:TieredStopAtLevel=1 -XX:-UsePerfData -XX:+UseSerialGC -Xmx0x4000000 -jar app.jar",
    "-XX:+NoSuchOption -XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAMPercentage=75.0 -Xlog:disable -jar app.jar",
    "Show.java a",
    "--source 17 -cp lib/* script a",
    "--enable-preview --source 17 Preview.java",
    "-jar versions.jar",
    "-Djdk.util.jar.version=9 -jar versions.jar",
    "-jar 目录/front.jar 参数",
    "-cp app.jar Missing",
    "-jar lib/one.jar",
    "-Xbootclasspath/a:missing:bad.jar -Xbootclasspath/a:app.jar app.Show",
    "-Xbootclasspath/a:versions:loose app.Show",
    "-p modules --patch-module app=loose -m app/app.Show",
    "--upgrade-module-path modules -m app/app.Show",
    "-Xverify:all -jar app.jar",
    "-cp orphan Orphan",
    "--add-modules no.such -jar app.jar",
  } do
    agrees_with_java(line)
  end
  agrees_with_java("app.Show", { CLASSPATH = "lib/*" })
  agrees_with_java("-Dy=3 -jar app.jar", { JAVA_TOOL_OPTIONS = [[-Dx="a b"'c' -Dy=1]], JDK_JAVA_OPTIONS = "-Dy=2 -ea" })
  agrees_with_java("-Dx=1 -jar app.jar", { _JAVA_OPTIONS = "-Dx=2" })
end)

describe("moonjar run refuses as java does:", function()
  for _, line in ipairs {
    "-Xss:128k A", "-Xss2g A", "-Xmx10x A", "-Xmx1.5g A", "-Xmx0 A", "-Xms1x A", "-Xmn0 A", "-Xbogus A", "--bogus A",
    "-Xmx99999999999999999999 A", "-XX:PrintGCDetails A", "-XX:+MaxMetaspaceSize A", "-XX:MaxHeapSize A",
    "-XX:UseTLAB=1 A", "-XX:MaxDirectMemorySize=abc A", "-XX:NewRatio=-1 A", "-XX:+UseConcMarkSweepGC A",
    "-XX:+UseG1GC -XX:+UseSerialGC A", "-Xmx1m A", "-Xms64m -Xmx32m A",
    "-jar missing.jar", "-jar bad.jar", "@missing", "-p", "--add-opens -ea A", "-m", "--source",
  } do
    agrees_with_java(line)
  end
  agrees_with_java("A", { JDK_JAVA_OPTIONS = "Main" })
  agrees_with_java("A", { JDK_JAVA_OPTIONS = "-jar" })
  agrees_with_java("A", { JAVA_TOOL_OPTIONS = "-cp x" })
end)

describe("moonjar run", function()
  for when, names in pairs {
    Final = { "MaxHeapSize", "NewSize", "NewRatio", "UseTLAB", "MaxRAMPercentage" }, Initial = { "NewRatio" },
  } do
    it(("prints lines as java does for -XX:+PrintFlags%s"):format(when), function()
      local line = ("-XX:+UseSerialGC -Xms20m -Xmx20m -XX:NewRatio=3 -XX:+PrintFlags%s -version"):format(when)
      local expected, printed = sandbox:java(words(line)).stdout, run(line).stdout
      for _, name in ipairs(names) do contains(expected:match("\n[^\n]* " .. name .. " += %S+"), printed) end
    end)
  end


  for line, message in pairs {
    ["-XX:MaxMetaspaceSiz=1m A"] = "option 'MaxMetaspaceSiz=1m'\nDid you mean 'MaxMetaspaceSize=<value>'?",
    ["-XX:SurvivorRatio=0 A"] = "SurvivorRatio=0 is outside the allowed range",
    ["-XX:MinHeapFreeRatio=90 A"] = "MinHeapFreeRatio (90) must be less than or equal to MaxHeapFreeRatio (70)",
    ["-Xss100k A"] = "Specify at least 128k",
    ["-Xlog:gc=loud A"] = "Invalid -Xlog option '-Xlog:gc=loud'",
    ["-javaagent:a.jar A"] = "-javaagent:a.jar is not supported",
    ["-agentlib:jdwp A"] = "-agentlib:jdwp is not supported",
    ["-XX:StartFlightRecording A"] = "-XX:StartFlightRecording is not supported",
    ["--patch-module java.base=lib A"] = "--patch-module java.base is not supported",
    ["--list-modules"] = "--list-modules is not supported",
    ["@lib A"] = "could not read `lib'",
    ["-cp bad.jar A"] = "the jar bad.jar is damaged",
    [""] = "Usage: moonjar run",
  } do
    it(("names the fault in %q"):format(line), function()
      local outcome = run(line)
      assert.equal(1, outcome.code)
      contains(message, outcome.stderr)
    end)
  end

  for _, option in ipairs {
    "-XX:+UseG1GC", "-XX:+HeapDumpAfterFullGC", "-XX:-UseCompressedOops",
    "-Xlog:safepoint",
  } do
    it("runs without " .. option .. ", and says so in one line", function()
      local outcome = run(option .. " -jar app.jar")
      assert.equal(0, outcome.code)
      assert.matches("^moonjar: [^\n]*\n$", outcome.stderr)
      contains(option, outcome.stderr)
    end)
  end

  it("gives each log its own output and columns, and keeps an earlier file", function()
    sandbox:write("gc.log", "earlier")
    local outcome = run "-Xlog:gc*:file=gc.log:tags,time:filecount=5 -Xlog:gc:stderr:none -Xlog:gc::um -jar app.jar"
    assert.equal("Using Serial\n", outcome.stderr)
    assert.matches("^%[%d+ms%] Using Serial\n\n", outcome.stdout)
    assert.matches("^%[%d+%-%d+%-%d+T[%d:.]+[+-]%d+%]%[gc%] Using Serial\n.*%[gc,heap,exit%] Heap",
      utils.readfile(sandbox:path "gc.log"))
    assert.equal("earlier", utils.readfile(sandbox:path "gc.log.0"))
    contains("cannot write the log", run "-Xloggc:no/gc.log -jar app.jar".stderr)
  end)

  it("says what boot died of, and why", function()
    local outcome = run "-Djava.system.class.loader=Missing -jar app.jar"
    assert.equal(1, outcome.code)
    contains("of VM\njava.lang.Error: Missing\nCaused by: java.lang.ClassNotFoundException: Missing\n", outcome.stdout)
  end)

  it("lists its own options for -X", function()
    contains("-XX:MaxDirectMemorySize=", run "-X".stderr)
  end)

  it("logs the survivors' ages in HotSpot's words", function()
    local classes = moonjar.compile [[
      class Ages {
        static Object kept = new byte[1000], sink;
        public static void main(String[] a) { for (int i = 0; i < 3000; i++) sink = new byte[10000]; }
      }]]
    local line = ("-Xms20m -Xmx20m -Xmn10m -XX:+UseSerialGC -Xlog:gc+age=trace:stdout:none -cp %s Ages"):format(classes)
    local function shape(outcome) return (outcome.stdout:gsub(" *%d+ bytes, *%d+ total", " N")) end
    assert.equal(shape(sandbox:java(words(line))), shape(run(line)))
  end)

  it("prints a thread dump at SIGQUIT, with its deadlocks, and goes on", function()
    local classes = moonjar.compile [[
      import java.util.concurrent.locks.*;
      public class Stuck {
        static final Object monitor = new Object();
        static final Lock lock = new ReentrantLock();
        static void start(String name, Runnable work) {
          Thread thread = new Thread(work, name);
          thread.setDaemon(true);
          thread.start();
          while (thread.getState() != Thread.State.WAITING) Thread.yield();
        }
        public static void main(String[] args) throws Exception {
          var go = new java.util.concurrent.Semaphore(0);
          start("one", () -> { lock.lock(); go.acquireUninterruptibly(); synchronized (monitor) {} });
          start("two", () -> { synchronized (monitor) { lock.lock(); } });
          go.release();
          var threads = java.lang.management.ManagementFactory.getThreadMXBean();
          while (threads.findDeadlockedThreads() == null) Thread.yield();
          new ProcessBuilder("sh", "-c", "kill -QUIT $PPID").start().waitFor();
          Thread.sleep(200);
          System.out.print("went on");
        }
      }]]
    local printed = run(("-cp %s Stuck"):format(classes)).stdout:gsub("<0x%x+>", "<>")
    for _, part in ipairs {
      "BLOCKED (on object monitor)\n\tat Stuck.lambda$main$0(Stuck.java:13)\n\t- waiting to lock <>",
      "\t- parking to wait for  <> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)",
      "(Stuck.java:14)\n\t- locked <> (a java.lang.Object)", 'which is held by "two"', "Found 1 deadlock.", "went on",
    } do
      contains(part, printed)
    end
  end)

  it("caps a heap that is larger than it can have, and says so", function()
    local outcome = run "-Xmx31g -Xmn12g -jar app.jar"
    assert.equal(0, outcome.code)
    assert.equal("moonjar: running with the largest heap that it has, 19g, and not 31744m\n", outcome.stderr)
  end)

  it("reads an argfile with a byte-order mark", function()
    contains("x=中文\n", run "-jar @marked app.jar".stdout)
  end)

  it("reads quotes and escapes in an argfile", function()
    assert.same({ '-Dx=a\tb\\ c#de"', "-Dy=open", "-ea", "" },
      require "moonjar.launcher.words".from_file(sandbox:path "quoted"))
  end)

  it("gives the JDK's version as java does, and then its own", function()
    for option, stream in pairs { ["-version"] = "stderr", ["--version"] = "stdout" } do
      local jdk_lines = sandbox:java { option }[stream]:match "^.-\n.-\n"
      assert.equal(("%smoonjar (build %s, interpreted mode)\n"):format(jdk_lines, moonjar.version), run(option)[stream])
    end
  end)
end)

describe("the launcher", function()
  local function parse(line)
    return require "moonjar.launcher".parse(stringx.split(line), {})
  end

  it("gives the VM the last value of each option", function()
    assert.same({ InitialHeapSize = 1 << 20, MaxHeapSize = 1 << 30, NewSize = 2048, MaxNewSize = 2048, UseTLAB = 0,
      StackSize = 256 << 10, MaxRAMPercentage = 50 * require "moonjar.core".percent },
      parse "-Xms1m -Xmx1m -XX:MaxHeapSize=1G -Xmn2k -XX:-UseTLAB -XX:ThreadStackSize=256 -XX:MaxRAMFraction=2".options)
  end)

  for line, log in pairs {
    ["-verbose:gc"] = { gc = true },
    ["-Xlog:gc*"] = { gc = true, gc_heap = true, gc_details = true, gc_ages = false },
    ["-Xlog:gc,gc+age=trace:stdout"] = { gc = true, gc_ages = true },
    ["-verbose:class -Xlog:class+unload=off"] = { class_load = true, class_unload = false },
  } do
    it("selects the logs of " .. line, function()
      assert.same(log, parse(line).log)
    end)
  end

  it("knows every option that this HotSpot has", function()
    local listing = sandbox:java { "-XX:+PrintFlagsFinal", "-version" }.stdout
    local count = 0
    for kind, name in listing:gmatch "\n%s*(%S+) (%w+) +=" do
      local _, refusal = parse(kind == "bool" and "-XX:+" .. name or ("-XX:%s=1"):format(name))
      assert.not_matches("Unrecognized", refusal and refusal.message or "")
      count = count + 1
    end
    assert.is_true(count > 400)
  end)
end)
