---@meta moonjar.core
-- What src/lua/ gives Lua. The headers in include/moonjar/ say what each call does.
-- luacheck: no unused

---An mj_config.
---@class moonjar.Config
---@field options table<string, integer> by their -XX names; a boolean is 0 or 1
---@field java_home string
---@field properties string[]
---@field arguments string[]
---@field assertions string[]
---@field boot_classpath string[]
---@field heap_dump_path? string
---@field log table<"gc"|"gc_details"|"gc_ages"|"class_load"|"class_unload", boolean>
---@field seed? integer
---@field budget? integer
---@field fixed_world? boolean
---@field ends_at_deadlock? boolean
---@field mounts? { seen: string, real: string }[]
---@field cwd? string
---@field environment? string[]
---@field start_time? integer
---@field pid? integer
---@field seeded_entropy? boolean
---@field captured? { stdin: boolean, stdout: boolean, stderr: boolean }

---An mj_program.
---@class moonjar.Program
---@field mode "class"|"jar"|"module"|"source"
---@field name string
---@field arguments string[]

---@alias moonjar.Area "heap"|"metaspace"|"direct"|"native"|"threads"|"stack"

---@class moonjar.Event
---@field event string its name in include/moonjar/events.h
---@field stream? "stdout"|"stderr"
---@field data? string
---@field area? moonjar.Area
---@field message? string
---@field size? integer
---@field address? integer
---@field kind? "minor"|"full"
---@field cause? string
---@field before? integer
---@field after? integer
---@field copied? integer
---@field promoted? integer
---@field threshold? integer
---@field ages? integer[]

---@class moonjar.Result
---@field outcome? "exit"|"deadlock"|"budget"|"failed" nil while the program runs
---@field exit_code? integer
---@field failure? string why the VM itself could not go on
---@field ticks integer
---@field fingerprint string
---@field peak table<moonjar.Area, integer>
---@field repeatable boolean
---@field outside? string the first input that may differ next time
---@field stdout? string
---@field stderr? string
---@field oom? moonjar.Shortage
---@field error? table what main died of

---@class moonjar.Usage
---@field used integer
---@field committed integer
---@field max? integer nil when only the machine's RAM limits it

---@alias moonjar.Memory table<string, moonjar.Usage>

---@class moonjar.VmOption
---@field name string
---@field kind "size"|"number"|"boolean"
---@field default integer
---@field help string

---@class moonjar.Machine
local Machine = {}

function Machine:close() end

---@param program moonjar.Program
function Machine:launch(program) end

---@return moonjar.Event
---@return integer? hook the first that it passed
---@return integer[]? others
function Machine:resume() end

---@param event string
---@param watched boolean
function Machine:watch(event, watched) end

---@param data? string
function Machine:input(data) end

---@param nanoseconds integer
function Machine:set_alarm(nanoseconds) end

---@return moonjar.Result
function Machine:result() end

---@return moonjar.Memory
function Machine:memory() end

---@class moonjar.core
---@field version string
---@field default_java_home string
---@field areas moonjar.Area[]
---@field percent integer one percent, in an option of that kind
---@field options table<string|integer, moonjar.VmOption> by name, and as a list
local core = {}

---@param config moonjar.Config
---@return moonjar.Machine?
---@return string? err
function core.open(config) end

---The catalogue, sorted by name.
---@return { name: string, source: string }[]
function core.experiments() end

---@param path string
---@return string? path absolute, with no link in it
---@return string? err
function core.realpath(path) end

---@return integer count of the processors that this process may use
function core.processors() end

---@param data string
---@return string digits 32 of them, in hexadecimal
function core.hash(data) end

---@param text string
---@return integer columns that it takes on a terminal
function core.width(text) end

---@param prefix string
---@return string? path the prefix and six more characters
---@return string? err
function core.make_temporary_folder(prefix) end

---Makes a folder that only this user can enter. One that is there already must be the user's own.
---@param path string
---@return true?
---@return string? err
function core.make_private_folder(path) end

---@param jar string
---@return string? text empty if it has no manifest
---@return string? err why it is not a sound zip file
function core.read_manifest(jar) end

return core
