---@meta
-- What src/lua/ gives Lua for stopping and looking. include/moonjar/{values,stacks,hooks,control}.h say what each does.
-- luacheck: no unused

---A Java object. Its fields and elements are read and set by indexing.
---@class moonjar.Handle: userdata
---@field [string|integer] any
---@operator len: integer

---@class moonjar.Variable
---@field slot integer
---@field letter string the type of what it holds, with L for any reference
---@field name? string
---@field descriptor? string

---@class moonjar.Frame: userdata
---@field class string
---@field method string
---@field descriptor string
---@field file? string
---@field line integer
---@field pc integer
---@field jdk boolean
---@field holder moonjar.Handle its class
---@field thread_id integer
---@field locals table<string|integer, any>
---@field variables moonjar.Variable[] the slots that hold a value
---@field operands any[]
---@field caller? moonjar.Frame

---@class moonjar.Event
---@field thread_id? integer
---@field thread? string
---@field frame? moonjar.Frame
---@field class? string
---@field method? string
---@field object? moonjar.Handle
---@field field? string
---@field index? integer
---@field value? any
---@field old? any
---@field new? any
---@field opcode? string
---@field caught? boolean
---@field arguments? table of a callback

---@class moonjar.Result
---@field unbound? string[] a message for each breakpoint that never bound

---@class moonjar.core
---@field is_handle fun(value: any): boolean
---@field vm_of fun(object: moonjar.Handle): moonjar.Vm

---@class moonjar.Machine
local Machine = {}

---@param vm moonjar.Vm
function Machine:set_owner(vm) end

---Reads a field or an element.
---@param object moonjar.Handle
---@param key string|integer
---@param static? boolean whether the object is a class, and the field a static of that
---@param as_handle? boolean whether a String is given as a handle
---@return any
function Machine:get(object, key, static, as_handle) end

---@param object moonjar.Handle
---@param holder moonjar.Handle
---@param name string
---@param static? boolean
---@return any
function Machine:get_declared(object, holder, name, static) end

---@param object moonjar.Handle
---@param key string|integer
---@param static? boolean
---@param value any converted already
function Machine:set(object, key, static, value) end

---@param object moonjar.Handle
---@param key string|integer
---@param static? boolean
---@return moonjar.Member? field nil for an element
function Machine:field(object, key, static) end

---@param object moonjar.Handle
---@return integer? position in the heap, for now; nil once it has been collected
function Machine:position(object) end

---@param object moonjar.Handle
---@return any value in a box or a String; nil for any other object
function Machine:unbox(object) end

---@param object moonjar.Handle
---@param label string
---@return boolean is_new
function Machine:hold(object, label) end

---@param object moonjar.Handle
function Machine:release(object) end

---@class moonjar.Machine
---@field class_of fun(self, object: moonjar.Handle): moonjar.Handle
---@field is_class fun(self, object: moonjar.Handle): boolean
---@field class_facts fun(self, class: moonjar.Handle): moonjar.ClassFacts
---@field class_state fun(self, class: moonjar.Class): string
---@field fits fun(self, class: moonjar.Handle, type: moonjar.Handle): boolean
---@field known_class fun(self, name: string, loader?: moonjar.Handle): moonjar.Handle?
---@field classes fun(self, name?: string): moonjar.Handle[]
---@field loaders fun(self): moonjar.Handle[]
---@field fields fun(self, class: moonjar.Handle): moonjar.Member[]
---@field methods fun(self, class: moonjar.Handle): moonjar.Method[]
---@field instructions fun(self, class: moonjar.Handle, method: integer): moonjar.Instruction[]
---@field class_names fun(self): string[]
---@field interrupt fun(self)
---@field constants fun(self, class: moonjar.Handle): table[]
---@field throwable fun(self, object: moonjar.Handle): moonjar.Error

---@class moonjar.Machine
---@field threads fun(self): moonjar.Thread[]
---@field top fun(self, thread?: integer): moonjar.Frame?, string?
---@field stack fun(self, thread: integer): moonjar.StackEntry[]
---@field get_local fun(self, frame: any, key: string|integer): any
---@field set_local fun(self, frame: moonjar.Frame, slot: integer, value: any)

---@class moonjar.Machine
---@field add_hook fun(self, event: string, filter: moonjar.Filter): integer
---@field remove_hook fun(self, hook: integer)
---@field is_bound fun(self, hook: integer): boolean
---@field step fun(self, kind: string, thread?: integer, jdk?: boolean)
---@field set_limit fun(self, name: string, value: integer): boolean whether it was raised
---@field plan_failures fun(self, area: moonjar.Area, after: integer, times: integer)

---@class moonjar.Machine
---@field open_errand fun(self, stopped: integer?, company: string): lightuserdata, integer
---@field close_errand fun(self, errand: lightuserdata, freeze?: boolean)
---@field keep fun(self, errand: lightuserdata, object: moonjar.Handle)
---@field start_task fun(self, errand: lightuserdata, task: moonjar.Task)
---@field errand_state fun(self, errand: lightuserdata, as_handle?: boolean): string, any
---@field reply fun(self, thread: integer, letter: string, value: any)
---@field refuse fun(self, thread: integer, message: string)
