-- Small slips that `./dev faults` plants one at a time, and for each part of the VM the specs that must notice.
local function fixtures(folder)
  return { "spec/hotspot_spec.lua", "--filter=^moonjar run does what java does with " .. folder }
end

return {
  {
    name = "collector",
    specs = { { "spec/generated_spec.lua", "--filter=object graph" }, fixtures "memory/" },
    {
      "a card that still leads to a survivor is left clean", "src/heap/minor.c",
      "moved >= c->young_floor", "moved < c->young_floor",
    },
    {
      "a full collection that leaves objects in eden dirties no card", "src/heap/compact.c",
      "MJ_UNLIKELY(*slot >= p->young_floor)", "false",
    },
    {
      "a clone that is born old has only its first card dirtied", "src/heap/allocate.c",
      "(size_t)(last - first) + 1", "1",
    },
    {
      "phantom references are cleared before finalizers have run", "src/heap/references.c",
      "keep_finalizable(heap, tracer);", "clear_dead(heap, MJ_PHANTOM, tracer); keep_finalizable(heap, tracer);",
    },
  },
  {
    name = "verifier",
    specs = { fixtures "bytecode/", { "spec/generated_spec.lua", "--filter=byte changed" } },
    {
      "a long outlives a store to its second half", "src/classfile/transfer.c",
      "slot > 0 && mj_vtype_is_wide(frame->locals[slot - 1])", "false",
    },
    {
      "a long may be stored in the last local", "src/classfile/transfer.c",
      "slot + mj_vtype_is_wide(type) < limit", "slot < limit",
    },
    {
      "a stack map can make a constructor forget super()", "src/classfile/stackmap.c",
      "frame->this_uninitialised && !declared->this_uninitialised", "false",
    },
  },
  {
    name = "accounting",
    specs = {
      { "spec/limits_spec.lua", "spec/natives_spec.lua", "spec/policies_spec.lua", "spec/memory_spec.lua" },
      fixtures "memory/", { "spec/fidelity_spec.lua" },
    },
    {
      "an unloaded class's metaspace is not given back to the machine", "src/classes/metaspace.c",
      "before - committed(metaspace->taken)", "0",
    },
    {
      "a freed native block is refunded without its overhead", "src/offheap/offheap.c",
      "price_of(block->size)", "block->size",
    },
    {
      "an object made outside a thread's buffer is not charged to the thread", "src/heap/allocate.c",
      "t->tlab.allocated += size;", "",
    },
  },
}
