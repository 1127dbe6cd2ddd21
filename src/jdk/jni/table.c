/* The JNI function table, and the invocation interface that leads to it. */
#include <pthread.h>
#include <stdio.h>

#include "jdk/jni/functions.h"

#define MJ_JNI_FUNCTION(name) .name = mj_jni_##name,
const struct JNINativeInterface_ mj_jni_functions = {MJ_JNI_TABLE};

struct mj_jni {
    JavaVM java_vm;
    pthread_t host; /* the OS thread on which every green thread runs */
};

MJ_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version)
{
    static const jint versions[] = {JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6,
                                    JNI_VERSION_1_8, JNI_VERSION_9,   JNI_VERSION_10};
    for (size_t i = 0; i < MJ_COUNT(versions); i++)
        if (versions[i] == version) return true;
    return false;
}

static jint get_env(JavaVM *java_vm, void **env, jint version)
{
    const mj_vm *vm = mj_vm_of(java_vm);
    *env = NULL;
    if (!pthread_equal(pthread_self(), vm->jni->host) || !vm->current) return JNI_EDETACHED;
    if (!JVM_IsSupportedJNIVersion(version)) return JNI_EVERSION;
    *env = (void *)mj_env_of(vm->current);
    return JNI_OK;
}

static jint attach(JavaVM *java_vm, void **env, void *arguments)
{
    if (get_env(java_vm, env, JNI_VERSION_10) == JNI_OK) return JNI_OK;
    /* Nothing of the VM's may be touched from another OS thread, its output included. */
    fputs("moonjar does not implement AttachCurrentThread for a thread that native code started\n", stderr);
    return JNI_ERR;
}

/* A thread that has Java frames may not detach, and one that was never attached need not. */
static jint detach(JavaVM *java_vm)
{
    void *env;
    return get_env(java_vm, &env, JNI_VERSION_10) == JNI_OK ? JNI_ERR : JNI_OK;
}

static jint destroy(JavaVM *java_vm)
{
    fputs("moonjar does not implement DestroyJavaVM\n", stderr);
    return JNI_ERR;
}

static const struct JNIInvokeInterface_ invocation = {
    .DestroyJavaVM = destroy,
    .AttachCurrentThread = attach,
    .DetachCurrentThread = detach,
    .GetEnv = get_env,
    .AttachCurrentThreadAsDaemon = attach,
};

void mj_jni_init(mj_vm *vm)
{
    vm->jni = MJ_POOL_NEW(&vm->pool, struct mj_jni);
    *vm->jni = (struct mj_jni){.java_vm = &invocation, .host = pthread_self()};
}

jint mj_jni_GetVersion(JNIEnv *env)
{
    return JNI_VERSION_10;
}

jint mj_jni_GetJavaVM(JNIEnv *env, JavaVM **java_vm)
{
    *java_vm = &mj_vm_of(env)->jni->java_vm;
    return JNI_OK;
}
