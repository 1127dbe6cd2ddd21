-- Small slips that `./dev faults` plants one at a time, and for each part of the VM the specs that must notice.
local function fixtures(folder)
  return { "spec/hotspot_spec.lua", "--filter=^moonjar run does what java does with " .. folder }
end

return {
  {
    name = "collector",
    specs = {
      { "spec/generated_spec.lua", "--filter=object graph" }, fixtures "memory/",
      { "spec/collector_spec.lua", "spec/policies_spec.lua" }, { "spec/fidelity_spec.lua" },
      { "spec/accounts_spec.lua", "spec/limits_spec.lua" },
    },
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
    {
      "a soft reference is kept although memory is short", "src/heap/references.c",
      "clears_soft ? INT64_MAX", "false ? INT64_MAX",
    },
    {
      "an old reference's young referent is not visited from its card", "src/heap/minor.c",
      "MJ_UNLIKELY(cls->shape == MJ_SHAPE_REFERENCE))", "false)",
    },
    {
      "an object is promoted one collection late", "src/heap/minor.c",
      "(lock & MJ_AGE_MASK) < c->threshold", "(lock & MJ_AGE_MASK) <= c->threshold",
    },
    {
      "what a finalizable object holds is not kept with it", "src/heap/references.c",
      "tracer->trace(tracer->context);", "",
    },
    {
      "what stays in eden after a full collection keeps its age", "src/heap/compact.c",
      "if (position >= p.split) reset_age(moved);", "",
    },
    {
      "the third full collection, and not the fourth, leaves no dead wood", "src/heap/collect.c",
      "collections[true] + 1", "collections[true] + 2",
    },
  },
  {
    name = "verifier",
    specs = {
      fixtures "bytecode/", fixtures "memory/",
      { "spec/generated_spec.lua", "--filter=constant collection", "--filter=byte changed" },
      { "spec/refusals_spec.lua", "--filter=the verifier" },
    },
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
    {
      "a protected constructor may be called on another class's object", "src/classfile/transfer_members.c",
      'check_protected(a, constructor, owner, "Bad access to protected <init> method");', "",
    },
    {
      "a constructor may set its superclass's field before super()", "src/classfile/transfer_members.c",
      "owner != a->this_type", "false",
    },
    {
      "invokespecial takes any receiver of the method's class", "src/classfile/transfer_members.c",
      "pop_special_receiver(a, owner);", "mj_transfer_pop_as(a, owner, BAD_RECEIVER);",
    },
    {
      "a handler sees only the locals that its range starts with", "src/classfile/analysis.c",
      "a->locals_changed || a->marks[a->pc]", "a->marks[a->pc]",
    },
    {
      "inference forgets a path that has not called super()", "src/classfile/inference.c",
      "known->this_uninitialised |= frame->this_uninitialised;", "",
    },
    {
      "an array passes for any interface", "src/classfile/vtypes.c",
      'mj_symbol_is(name, "java/lang/Cloneable")', "to_interface",
    },
    {
      "an array of booleans passes for one of any primitive", "src/classfile/transfer.c",
      "(letter == 'b' && element == 'Z')", "element == 'Z'",
    },
    {
      "a dup may copy half of a long beneath other slots", "src/classfile/transfer.c",
      "info->push_count && taken[0] != JVM_ITEM_Top ?", "false ?",
    },
    {
      "an object may be given another class's constructor", "src/classfile/transfer_members.c",
      "mj_vtype_of_class(a, index) != owner", "false",
    },
    {
      "a lookupswitch may have one key twice", "src/classfile/operands.c",
      "key <= previous", "key < previous",
    },
    {
      "a stack map may give an operand any type", "src/classfile/stackmap.c",
      "!mj_vtype_is_assignable(a, frame->stack[i], declared->stack[i])", "false",
    },
    {
      "a ret always leaves the innermost subroutine", "src/classfile/subroutines.c",
      "first.opcode == JVM_OPC_astore && first.index", "first.opcode == JVM_OPC_astore || first.index",
    },
  },
  {
    name = "accounting",
    specs = {
      { "spec/accounts_spec.lua", "spec/limits_spec.lua" }, { "spec/fidelity_spec.lua" }, fixtures "memory/",
      { "spec/natives_spec.lua", "spec/policies_spec.lua" }, { "spec/vm_spec.lua", "spec/memory_spec.lua" },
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
    {
      "an ended thread's stack is not given back to the machine", "src/threads/thread.c",
      "if (!t->is_host) mj_ledger_release", "if (false) mj_ledger_release",
    },
    {
      "a heap that shrinks gives nothing back to the machine", "src/heap/spaces.c",
      "MJ_AREA_HEAP, before - after", "MJ_AREA_HEAP, 0",
    },
    {
      "an area's peak is its latest use", "src/core/ledger.c",
      "MJ_MAX(vm->result.peak[area], used)", "used",
    },
    {
      "class space has no limit of its own", "src/classes/metaspace.c",
      "taken.bytes[MJ_CLASS_SPACE] > class_space_limit(vm)", "false",
    },
    {
      "metaspace grows past the machine's RAM", "src/classes/metaspace.c",
      "mj_ledger_room(vm, MJ_AREA_METASPACE)", "UINT64_MAX",
    },
    {
      "the heap grows past the machine's RAM", "src/heap/spaces.c",
      "mj_ledger_room(heap->vm, MJ_AREA_HEAP)", "UINT64_MAX",
    },
    {
      "what is left of a buffer counts as allocated", "src/heap/tlab.c",
      "tlab->allocated = mj_thread_allocated(t);", "tlab->allocated += (uint64_t)(tlab->end - tlab->start);",
    },
    {
      "one thread more than the limit may start", "src/threads/thread.c",
      "thread_count >= vm->ledger.thread_limit", "thread_count > vm->ledger.thread_limit",
    },
    {
      "an ended thread still counts against the limit", "src/threads/thread.c",
      "scheduler->thread_count -= !t->is_host;", "",
    },
    {
      "an unloaded class's metaspace is counted as used twice", "src/classes/metaspace.c",
      "used.bytes[space] -= account", "used.bytes[space] += account",
    },
    {
      "native memory may take all of the host's", "src/core/ledger.c",
      "area != MJ_AREA_NATIVE &&", "true &&",
    },
  },
}
