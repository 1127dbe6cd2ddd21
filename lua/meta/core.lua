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
---@field log moonjar.Log on standard output
---@field error_log? moonjar.Log
---@field file_log? moonjar.Log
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
---@field can_retry? boolean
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
---@field kind "size"|"number"|"percent"|"boolean"|"text"
---@field default integer
---@field least integer
---@field most integer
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
---@param is_awaited? boolean
function Machine:input(data, is_awaited) end

---@param nanoseconds integer
function Machine:set_alarm(nanoseconds) end

---@return moonjar.Result
function Machine:result() end

---@return moonjar.Memory
function Machine:memory() end

---A copy of a VM.
---@class moonjar.Checkpoint
local Checkpoint = {}

function Checkpoint:free() end

---@param similar? moonjar.Checkpoint
---@return moonjar.Checkpoint?
---@return string? err
function Machine:checkpoint(similar) end

---@param checkpoint moonjar.Checkpoint
---@return boolean
---@return string? err
function Machine:can_restore(checkpoint) end

---The handles that there were then become good again, and all others stale.
---@param checkpoint moonjar.Checkpoint
---@return boolean
---@return string? err
function Machine:restore(checkpoint) end

---See mj_files_have_strayed.
---@param has_ended? boolean
---@return boolean
function Machine:has_strayed(has_ended) end

---@return integer bytes that its checkpoints take
function Machine:checkpoint_bytes() end

---@param bytes string to read first
function Machine:keep_entropy(bytes) end

---@return string
function Machine:kept_entropy() end

function Machine:identify_objects() end

---@return table<integer, moonjar.Handle> handles of the objects that have ids
function Machine:handles_by_id() end

---Makes stale handles good again if their objects exist.
---@param handles table<integer, moonjar.Handle>
function Machine:revive(handles) end

---From now on, does so for each of them when Lua meets its object, which would otherwise get a second handle.
---@param handles? table<integer, moonjar.Handle> nil ends that
function Machine:await(handles) end

function Machine:remove_hooks() end

---@param ticks? integer
function Machine:pause_at(ticks) end

---@param thread_id? integer
---@return integer ticks
---@return integer position
function Machine:moment(thread_id) end

---@return integer count of the changes that Lua has made to the run
function Machine:changes() end

---@param area moonjar.Area
---@return integer
function Machine:requests_left(area) end

---@return boolean
---@return string? err
function Machine:can_fork() end

function Machine:prepare_to_fork() end

---A forked process.
---@class moonjar.Child
local Child = {}

---Waits for the end of its reply.
---@return string reply
---@return string? crash what ended it, unless it did so itself
function Child:finish() end

---Kills it, and removes its private files.
function Child:close() end

---@class moonjar.Zip
local Zip = {}

---@param name string
---@param file string which is read when the archive is saved
---@return true?
---@return string? err
function Zip:add(name, file) end

---@return true?
---@return string? err
function Zip:save() end

---@param name string
---@param most integer bytes
---@return string?
---@return string? err
function Zip:read(name, most) end

---@param least? integer only those of so many bytes, or more
---@return string[]
function Zip:names(least) end

---@class moonjar.core
---@field version string
---@field largest_class_file integer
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

---@return string path $TMPDIR if that is absolute and exists, or else /tmp, with no link in it
function core.temporary_folder() end

---@param prefix string
---@return string? path the prefix and six more characters
---@return string? err
function core.make_temporary_folder(prefix) end

---Makes a folder that only this user can enter. One that is there already must be the user's own.
---@param path string
---@return true?
---@return string? err
function core.make_private_folder(path) end

---Writes a whole file or nothing: if it fails, any old file is as it was. Links are followed, and permissions kept.
---@param path string
---@param text string
---@return true?
---@return string? err with the path
function core.write_file(path, text) end

---@param body fun(problem?: string): string runs in the child and gives its reply; it must not run Java after a problem
---@param temporary string the folder in which its private files go
---@param interactive? boolean whether it keeps standard input and Ctrl-C
---@return moonjar.Child
function core.fork(body, temporary, interactive) end

---Removes a folder when the child is closed, or when this process ends in any way.
---@param folder string
---@return moonjar.Child
function core.guard_folder(folder) end

---Ends a child at once.
---@param reply string
function core.reply(reply) end

---@param children moonjar.Child[]
---@param seconds number
---@return integer? position of one that has begun to reply
function core.await(children, seconds) end

---Runs a program with no input. It ends if this process does.
---@param folder string
---@param words string[] the first is looked for in PATH
---@return string output of both streams
---@return true? ok
---@return "exit"|"signal" how
---@return integer code 127 if it could not be started
function core.capture(folder, words) end

---See mj_files_keep_inputs.
---@param folder string
function core.keep_inputs(folder) end

---Removes a folder and all in it, without following links.
---@param folder string
function core.remove_tree(folder) end

---@param path string
---@param mode? "r"|"w"|"a"
---@param start? integer where in the file it begins
---@return moonjar.Zip?
---@return string? err
function core.open_zip(path, mode, start) end

---Whether Lua is running a `__gc`.
---@return boolean
function core.is_finalizing() end

return core
