/* The VM's tunable numbers, under HotSpot's names.
 *
 * This one table gives the enum, the -XX parser, the help and the reference in the docs.
 * A size of 0 means "let the VM choose". The one option that is text has its value in mj_config. */
#ifndef MOONJAR_OPTIONS_H
#define MOONJAR_OPTIONS_H

#include <stdint.h>

/* One percent, in an option of the kind PERCENT. Such an option may have a fraction. */
#define MJ_PERCENT INT64_C(1000000)

/* clang-format off */
#define MJ_OPTIONS(X) /* name, kind, default, help */ \
    X(InitialHeapSize, SIZE, 0, "Heap committed at start (-Xms)") \
    X(MaxHeapSize, SIZE, 0, "Largest heap (-Xmx)") \
    X(NewSize, SIZE, 0, "Young generation at start (-Xmn sets it and MaxNewSize)") \
    X(MaxNewSize, SIZE, 0, "Largest young generation") \
    X(NewRatio, NUMBER, 2, "Old generation's size over the young one's") \
    X(SurvivorRatio, NUMBER, 8, "Eden's size over one survivor space's") \
    X(TargetSurvivorRatio, NUMBER, 50, "Percent of a survivor space to fill before promoting early") \
    X(MaxTenuringThreshold, NUMBER, 15, "Most times an object is copied before it is promoted") \
    X(PretenureSizeThreshold, SIZE, 0, "Objects this large go straight to the old generation") \
    X(MinHeapFreeRatio, NUMBER, 40, "Grow the heap to leave this percent free") \
    X(MaxHeapFreeRatio, NUMBER, 70, "Shrink the heap when more than this percent is free") \
    X(MarkSweepDeadRatio, NUMBER, 5, "Percent of the old generation that may stay dead, to save moving") \
    X(UseTLAB, BOOLEAN, 1, "Give each thread its own allocation buffer") \
    X(TLABSize, SIZE, 0, "Size of that buffer") \
    X(UseSerialGC, BOOLEAN, 1, "Size the heap as the Serial collector does") \
    X(UseParallelGC, BOOLEAN, 0, "Size the heap as the Parallel collector does, under its names") \
    X(UseAdaptiveSizePolicy, BOOLEAN, 1, "Parallel: resize the spaces from the cost of collecting") \
    X(GCTimeRatio, NUMBER, 99, "Parallel: the program's time over the collector's, to aim at") \
    X(InitialSurvivorRatio, NUMBER, 8, "Parallel: young generation over one survivor space, at start") \
    X(MinSurvivorRatio, NUMBER, 3, "Parallel: the least that ratio becomes") \
    X(InitialTenuringThreshold, NUMBER, 7, "Parallel: the tenuring threshold at start") \
    X(UseGCOverheadLimit, BOOLEAN, 1, "Parallel: give up when collecting takes all the time in vain") \
    X(GCTimeLimit, NUMBER, 98, "Parallel: percent of the time that is too much") \
    X(GCHeapFreeLimit, NUMBER, 2, "Parallel: percent of the heap that is too little to free") \
    X(UseFreeListOldGen, BOOLEAN, 0, "Sweep the old generation into a free list, and never compact it") \
    X(SoftRefLRUPolicyMSPerMB, NUMBER, 1000, "Life of an unused soft reference for each free megabyte") \
    X(DisableExplicitGC, BOOLEAN, 0, "Ignore System.gc()") \
    X(MetaspaceSize, SIZE, 22020096, "Committed metaspace that causes the first collection") \
    X(MaxMetaspaceSize, SIZE, 0, "Most committed metaspace") \
    X(MinMetaspaceFreeRatio, NUMBER, 40, "Raise that threshold to leave this percent free") \
    X(MaxMetaspaceFreeRatio, NUMBER, 70, "Lower it when more than this percent is free") \
    X(CompressedClassSpaceSize, SIZE, 1073741824, "Most class space") \
    X(PermSize, SIZE, 0, "Keep classes in a permanent generation, first collected at this size") \
    X(MaxPermSize, SIZE, 0, "Keep classes in a permanent generation of at most this size") \
    X(MaxDirectMemorySize, SIZE, 0, "Most memory in direct buffers") \
    X(StackSize, SIZE, 1048576, "Stack of each thread (-Xss)") \
    X(MaxRAM, SIZE, 0, "Memory of the machine that every area draws on") \
    X(InitialRAMPercentage, PERCENT, MJ_PERCENT * 100 / 64, "Default initial heap, in percent of RAM") \
    X(MaxRAMPercentage, PERCENT, 25 * MJ_PERCENT, "Default largest heap, in percent of RAM") \
    X(MinRAMPercentage, PERCENT, 50 * MJ_PERCENT, "Default largest heap on a small machine, likewise") \
    X(ActiveProcessorCount, NUMBER, 2, "Processors that Java is told of") \
    X(MaxJavaStackTraceDepth, NUMBER, 1024, "Most frames in a stack trace") \
    X(ShowCodeDetailsInExceptionMessages, BOOLEAN, 1, "Say what was null in a NullPointerException") \
    X(EnablePreview, BOOLEAN, 0, "Load classes that use preview features (--enable-preview)") \
    X(BytecodeVerificationRemote, BOOLEAN, 1, "Verify classes that the boot loader did not define") \
    X(BytecodeVerificationLocal, BOOLEAN, 0, "Verify the boot loader's classes") \
    X(ExitOnOutOfMemoryError, BOOLEAN, 0, "Exit with code 3 when the heap or metaspace runs out") \
    X(HeapDumpOnOutOfMemoryError, BOOLEAN, 0, "Write an hprof file when either first runs out") \
    X(HeapDumpPath, TEXT, 0, "That file, or its folder") \
    X(PrintGC, BOOLEAN, 0, "Log each collection (-Xlog:gc, -verbose:gc)") \
    X(PrintGCDetails, BOOLEAN, 0, "Log each space too (-Xlog:gc*)") \
    X(PrintTenuringDistribution, BOOLEAN, 0, "Log the survivors' ages (-Xlog:gc+age=trace)") \
    X(PrintFlagsInitial, BOOLEAN, 0, "Print these options' defaults, and exit") \
    X(PrintFlagsFinal, BOOLEAN, 0, "Print their values, with the sizes that the VM chose") \
    X(GCStressInterval, NUMBER, 0, "Collect at every Nth allocation and poison what was vacated")

#define MJ_OPTION_RANGES(X) /* name, least, most; any other may be 0 or more */ \
    X(NewRatio, 0, INT32_MAX) \
    X(SurvivorRatio, 1, INT32_MAX) \
    X(TargetSurvivorRatio, 0, 100) \
    X(MaxTenuringThreshold, 0, 16) \
    X(MinHeapFreeRatio, 0, 100) \
    X(MaxHeapFreeRatio, 0, 100) \
    X(MarkSweepDeadRatio, 0, 100) \
    X(GCTimeRatio, 0, INT32_MAX) \
    X(InitialSurvivorRatio, 3, INT64_MAX) \
    X(MinSurvivorRatio, 3, INT64_MAX) \
    X(InitialTenuringThreshold, 0, 16) \
    X(GCTimeLimit, 0, 100) \
    X(GCHeapFreeLimit, 0, 100) \
    X(SoftRefLRUPolicyMSPerMB, 0, INT32_MAX) \
    X(MinMetaspaceFreeRatio, 0, 99) \
    X(MaxMetaspaceFreeRatio, 0, 100) \
    X(CompressedClassSpaceSize, 1 << 20, INT64_C(3) << 30) \
    X(InitialRAMPercentage, 0, 100 * MJ_PERCENT) \
    X(MaxRAMPercentage, 0, 100 * MJ_PERCENT) \
    X(MinRAMPercentage, 0, 100 * MJ_PERCENT) \
    X(ActiveProcessorCount, 0, INT32_MAX) \
    X(MaxJavaStackTraceDepth, 0, INT32_MAX / 2)
/* clang-format on */

#define MJ_OPTION_ENUM(name, kind, initial, help) MJ_OPTION_##name,
typedef enum { MJ_OPTIONS(MJ_OPTION_ENUM) MJ_OPTION_COUNT } mj_option;
#undef MJ_OPTION_ENUM

/* The values of an option that mean something. No VM opens with another. */
typedef struct mj_option_range {
    int64_t least, most;
} mj_option_range;

mj_option_range mj_option_range_of(mj_option option);

#endif
