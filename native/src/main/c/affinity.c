/* Scheduling. CPU masks cross the bridge as the words of a java.util.BitSet, which is the kernel's layout too. */
#include "bridge.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MASK_WORDS = 128 }; /* CpuSet.MAX_CPUS bits */

NATIVE(jlongArray, Affinity, getMask, jboolean ofProcess) {
    jlong mask[MASK_WORDS] = {0};
    if (sched_getaffinity(ofProcess ? getpid() : 0, sizeof mask, (cpu_set_t *) mask) != 0) return NULL;
    jlongArray words = (*env)->NewLongArray(env, MASK_WORDS);
    if (words) (*env)->SetLongArrayRegion(env, words, 0, MASK_WORDS, mask);
    return words;
}

NATIVE(jint, Affinity, setMask, jlongArray words) {
    jlong mask[MASK_WORDS] = {0};
    jsize length = (*env)->GetArrayLength(env, words);
    if (length > MASK_WORDS) return EINVAL;
    (*env)->GetLongArrayRegion(env, words, 0, length, mask);
    return sched_setaffinity(0, sizeof mask, (cpu_set_t *) mask) == 0 ? 0 : errno;
}

NATIVE(jint, Affinity, getCpu) {
    return sched_getcpu();
}

/* On Linux both calls apply to the calling thread alone. A batch thread preempts nobody when it wakes. */
NATIVE(void, Priority, lower, jint nicerBy) {
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + nicerBy);
}
