/* Anonymous memory and its NUMA placement. System calls are made directly, so that libnuma is not needed. */
#include "bridge.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_NODES = 1024, WORD_BITS = 8 * sizeof(long) };
enum { MPOL_PREFERRED = 1, MPOL_F_NODE = 1, MPOL_F_ADDR = 2 };

NATIVE(jlong, Pages, map, jlong bytes, jlong alignment, jboolean usable) {
    int protection = usable ? PROT_READ | PROT_WRITE : PROT_NONE;
    char *raw = mmap(NULL, bytes + alignment, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (raw == MAP_FAILED) return 0;
    /* The highest aligned start borders on the previous mapping, and the kernel merges the two. */
    char *start = POINTER((ADDRESS(raw) + alignment) & -alignment);
    munmap(raw, start - raw);
    if (start < raw + alignment) munmap(start + bytes, raw + alignment - start);
    return ADDRESS(start);
}

NATIVE(void, Pages, unmap, jlong address, jlong bytes) {
    munmap(POINTER(address), bytes);
}

NATIVE(jlong, Pages, malloc, jlong bytes) {
    return ADDRESS(malloc(bytes));
}

NATIVE(void, Pages, free, jlong address) {
    free(POINTER(address));
}

NATIVE(void, Pages, copy, jlong from, jlong to, jlong bytes) {
    memcpy(POINTER(to), POINTER(from), bytes);
}

NATIVE(jobject, Pages, wrap, jlong address, jint bytes) {
    return (*env)->NewDirectByteBuffer(env, POINTER(address), bytes);
}

NATIVE(jlong, Pages, addressOf, jobject buffer) {
    return ADDRESS((*env)->GetDirectBufferAddress(env, buffer));
}

NATIVE(void, Pages, prefetch, jlong list, jint count) {
    const jlong *addresses = POINTER(list);
    for (jint i = 0; i < count; i++) __builtin_prefetch(POINTER(addresses[i]));
}

NATIVE(void, Pages, adviseHuge, jlong address, jlong bytes, jboolean huge) {
    madvise(POINTER(address), bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

NATIVE(void, Pages, touch, jlong address, jlong bytes) {
    volatile char *start = POINTER(address);
    long page = sysconf(_SC_PAGESIZE);
    for (jlong offset = 0; offset < bytes; offset += page) start[offset] = 0;
}

NATIVE(void, Pages, discard, jlong address, jlong bytes) {
    jlong page = sysconf(_SC_PAGESIZE);
    jlong start = (address + page - 1) & -page;
    jlong end = (address + bytes) & -page;
    if (start < end) madvise(POINTER(start), end - start, MADV_DONTNEED);
}

NATIVE(jboolean, Pages, prefer, jlong address, jlong bytes, jint node) {
    unsigned long mask[MAX_NODES / WORD_BITS] = {0};
    if (node < 0 || node >= MAX_NODES) return JNI_FALSE;
    mask[node / WORD_BITS] = 1UL << (node % WORD_BITS);
    return syscall(SYS_mbind, POINTER(address), bytes, MPOL_PREFERRED, mask, MAX_NODES + 1L, 0) == 0;
}

NATIVE(jint, Pages, nodeOf, jlong address) {
    int node = -1;
    long flags = MPOL_F_NODE | MPOL_F_ADDR;
    return syscall(SYS_get_mempolicy, &node, NULL, 0L, POINTER(address), flags) == 0 ? node : -1;
}
