/* What the parts of the JNI bridge share. The Java side checks every argument; this side trusts them. */
#ifndef FILBERT_BRIDGE_H
#define FILBERT_BRIDGE_H

#include <jni.h>
#include <stdint.h>

/* Opens the definition of a static native method of a class in io.filbert.memory. */
#define NATIVE(type, owner, name, ...) \
    JNIEXPORT type JNICALL Java_io_filbert_memory_##owner##_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)

#define POINTER(address) ((void *) (uintptr_t) (address))
#define ADDRESS(pointer) ((jlong) (uintptr_t) (pointer))

/* Strings arrive as zero-terminated bytes, because JNI's own encoding is not that of file names. */
#define BORROW(array) ((char *) (*env)->GetByteArrayElements(env, array, NULL))
#define RETURN(array, text) (*env)->ReleaseByteArrayElements(env, array, (jbyte *) text, JNI_ABORT)

#endif
