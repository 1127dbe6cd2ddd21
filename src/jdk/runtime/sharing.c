/* Class data sharing, which is off: these answer as HotSpot does under -Xshare:off. */
#include "jdk/runtime/state.h"

MJ_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv *env)
{
    return false;
}

MJ_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv *env)
{
    return false;
}

MJ_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv *env)
{
    return false;
}

/* A class that finds its archived fields still null computes them. */
MJ_EXPORT void JVM_InitializeFromArchive(JNIEnv *env, mj_handle cls)
{
}

/* It salts the order of Set.of and Map.of. Given zero, the library would use the clock. */
MJ_EXPORT jlong JVM_GetRandomSeedForDumping(void)
{
    mj_random salt = mj_random_stream(mj_running_vm->config.seed, "salt", 0);
    return (jlong)(mj_random_next(&salt) | 1);
}

/* The library calls the rest only when sharing is on. */
#define DEFINE_REFUSED(name)                                       \
    MJ_EXPORT mj_handle name(JNIEnv *env)                          \
    {                                                              \
        MJ_ENTER_VM(env);                                          \
        mj_throw_unsupported(t, "class data sharing (" #name ")"); \
        return NULL;                                               \
    }

DEFINE_REFUSED(JVM_DefineArchivedModules)
DEFINE_REFUSED(JVM_DumpClassListToFile)
DEFINE_REFUSED(JVM_DumpDynamicArchive)
DEFINE_REFUSED(JVM_LogLambdaFormInvoker)
DEFINE_REFUSED(JVM_LookupLambdaProxyClassFromArchive)
DEFINE_REFUSED(JVM_RegisterLambdaProxyClassForArchiving)
