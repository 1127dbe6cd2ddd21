/* JNI's functions on strings. A native always gets a copy, since most strings are not held as UTF-16. */
#include "classes/strings.h"

#include "jdk/jni/functions.h"

jstring mj_jni_NewString(JNIEnv *env, const jchar *units, jsize length)
{
    MJ_ENTER_VM(env);
    if (length >= 0) return mj_jni_local(t, mj_string_from_utf16(t, units, (size_t)length));
    mj_throw(t, "java/lang/NegativeArraySizeException", "%d", length);
    return NULL;
}

jstring mj_jni_NewStringUTF(JNIEnv *env, const char *text)
{
    MJ_ENTER_VM(env);
    return text ? mj_jni_local(t, mj_string_new(t, text)) : NULL;
}

jsize mj_jni_GetStringLength(JNIEnv *env, jstring string)
{
    return mj_string_length(mj_jni_object(string));
}

static bool check_region(JNIEnv *env, jstring string, jsize start, jsize count)
{
    MJ_ENTER_VM(env);
    if (start >= 0 && count >= 0 && start <= mj_jni_GetStringLength(env, string) - count) return true;
    return mj_throw(t, "java/lang/StringIndexOutOfBoundsException", NULL);
}

void mj_jni_GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *buffer)
{
    if (!check_region(env, string, start, count)) return;
    const mj_object *object = mj_jni_object(string);
    for (jsize i = 0; i < count; i++) buffer[i] = mj_string_unit(object, start + i);
}

const jchar *mj_jni_GetStringChars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    MJ_ENTER_VM(env);
    jsize length = mj_jni_GetStringLength(env, string);
    jchar *copy = mj_jni_copy_new(t, ((size_t)length + 1) * sizeof(jchar), is_copy);
    if (copy) mj_jni_GetStringRegion(env, string, 0, length, copy);
    return copy;
}

void mj_jni_ReleaseStringChars(JNIEnv *env, jstring string, const jchar *copy)
{
    mj_jni_copy_free(mj_thread_of_env(env), copy);
}

const jchar *mj_jni_GetStringCritical(JNIEnv *env, jstring string, jboolean *is_copy)
{
    return mj_jni_GetStringChars(env, string, is_copy);
}

void mj_jni_ReleaseStringCritical(JNIEnv *env, jstring string, const jchar *copy)
{
    mj_jni_ReleaseStringChars(env, string, copy);
}

/* ---- Modified UTF-8 ---- */

static mj_text encode(JNIEnv *env, jstring string)
{
    mj_text text = {.pool = &mj_vm_of(env)->pool};
    mj_text_add_string(&text, mj_jni_object(string));
    return text;
}

jsize mj_jni_GetStringUTFLength(JNIEnv *env, jstring string)
{
    mj_text text = encode(env, string);
    size_t length = text.length;
    mj_text_free(&text);
    return (jsize)MJ_MIN(length, (size_t)INT32_MAX - 1);
}

const char *mj_jni_GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    MJ_ENTER_VM(env);
    if (!string) return NULL;
    mj_text text = encode(env, string);
    char *copy = mj_jni_copy_new(t, text.length + 1, is_copy);
    if (copy) memcpy(copy, mj_text_string(&text), text.length + 1);
    mj_text_free(&text);
    return copy;
}

void mj_jni_ReleaseStringUTFChars(JNIEnv *env, jstring string, const char *copy)
{
    mj_jni_copy_free(mj_thread_of_env(env), copy);
}

/* The specification promises no zero byte at the end, but the JDK's own natives rely on one. */
void mj_jni_GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *buffer)
{
    if (!check_region(env, string, start, count) || !buffer) return;
    const mj_object *object = mj_jni_object(string);
    mj_text text = {.pool = &mj_vm_of(env)->pool};
    for (jsize i = 0; i < count; i++) mj_text_add_unit(&text, mj_string_unit(object, start + i));
    memcpy(buffer, mj_text_string(&text), text.length + 1);
    mj_text_free(&text);
}
