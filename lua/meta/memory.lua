---@meta
-- What src/lua/census.c and shares.c give Lua. include/moonjar/memory.h explains the ideas.

---@class moonjar.Link
---@field key integer
---@field kind "static"|"local"|"running"|"thread"|"script"|"vm"|"field"|"element"|"class"|"loaded"
---@field holder string the class that declares the field or method
---@field method? string
---@field name? string
---@field origin "jdk"|"library"|"own"
---@field class string of what it leads to
---@field collection? "jdk"|"library" whose kind of collection that class is, or is a part of
---@field count integer
---@field group integer in a step

---@class moonjar.Group: moonjar.Link
---@field id integer
---@field parent integer
---@field hold moonjar.Hold
---@field bytes integer
---@field total_count integer
---@field total_bytes integer
---@field example integer

---@class moonjar.BlockShare: moonjar.Share
---@field use "direct"|"unsafe"|"library"|"mapped"
---@field address integer
---@field ref? integer
---@field hold moonjar.Hold
---@field [string] any

---@class moonjar.ClassShare: moonjar.Share
---@field ref? integer
---@field loader? string
---@field is_permanent boolean
---@field is_hidden boolean
---@field hold moonjar.Hold

---@class moonjar.ThreadShare
---@field name string
---@field state string
---@field is_daemon boolean
---@field is_timed boolean
---@field bytes integer
---@field site? moonjar.SiteFrame[]
---@field stack? moonjar.SiteFrame[]
---@field awaited? string
---@field lock_owner? string
---@field lock_owner_has_ended boolean

---@alias moonjar.CensusLimits { cut: integer[]?, sealed: integer[]?, without_stacks: boolean? }

---Objects are named by integers that last as long as the census is current.
---@class moonjar.Census
---@field close fun(self: moonjar.Census)
---@field is_current fun(self: moonjar.Census): boolean
---@field group fun(self: moonjar.Census, id: integer): moonjar.Group
---@field groups fun(self: moonjar.Census, least_bytes: integer): moonjar.Group[]
---@field totals fun(self: moonjar.Census): table<moonjar.Hold, integer>
---@field group_of fun(self: moonjar.Census, ref: integer): integer?
---@field ref fun(self: moonjar.Census, object: moonjar.Handle): integer?
---@field handle fun(self: moonjar.Census, ref: integer): moonjar.Handle
---@field path fun(self: moonjar.Census, ref: integer): moonjar.Step[]
---@field classes fun(self: moonjar.Census, group: integer): moonjar.Share[]
---@field sites fun(self: moonjar.Census, group: integer, after?: integer, only_metered?: boolean): moonjar.Share[]
---@field instances fun(self: moonjar.Census, class: moonjar.Class): moonjar.Handle[]
---@field retained fun(self: moonjar.Census, ref: integer): integer
---@field dominator_tree fun(self: moonjar.Census, depth: integer): table[]
---@field blocks fun(self: moonjar.Census, merged: boolean): moonjar.BlockShare[]
---@field metaspace fun(self: moonjar.Census): moonjar.ClassShare[]
---@field threads fun(self: moonjar.Census): moonjar.ThreadShare[]

---Call it to read it. It is closed as a to-be-closed variable.
---@class moonjar.Meter
---@operator call: table

---@class moonjar.Machine
---@field census fun(self: moonjar.Machine, limits?: moonjar.CensusLimits): moonjar.Census
---@field record_sites fun(self: moonjar.Machine, sites: "none"|"sampled"|"all")
---@field record_escapes fun(self: moonjar.Machine)
---@field escapes fun(self: moonjar.Machine): moonjar.Share[] with the counts of a moonjar.Escape
---@field latest_id fun(self: moonjar.Machine): integer
---@field id_of fun(self: moonjar.Machine, object: moonjar.Handle): integer
---@field inspect fun(self: moonjar.Machine, object: moonjar.Handle): moonjar.Inspection
---@field meter fun(self: moonjar.Machine): moonjar.Meter
