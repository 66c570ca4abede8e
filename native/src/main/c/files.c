/* Named files that are mapped as memory. A negative result is an errno. */
#include "bridge.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Linux 6.1 has it, and older headers lack its name. */
enum { ADVICE_COLLAPSE = 25 };

/* Unlike a POSIX lock, this one also holds against a second member in the same process. */
static int claim(int file) {
    struct stat status;
    if (fstat(file, &status) != 0) return -errno;
    if (status.st_uid != geteuid() || !S_ISREG(status.st_mode)) return -EPERM;
    return flock(file, LOCK_EX | LOCK_NB) == 0 && fchmod(file, 0600) == 0 ? file : -errno;
}

NATIVE(jint, MappedFile, open, jbyteArray path) {
    char *text = BORROW(path);
    if (!text) return -ENOMEM;
    int file = open(text, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    int result = file < 0 ? -errno : claim(file);
    RETURN(path, text);
    if (file >= 0 && result < 0) close(file);
    return result;
}

NATIVE(void, MappedFile, close, jint file) {
    close(file);
}

NATIVE(jint, MappedFile, mapOver, jint file, jlong offset, jlong address, jlong bytes) {
    void *mapped = mmap(POINTER(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset);
    return mapped == MAP_FAILED ? -errno : 0;
}

NATIVE(jint, MappedFile, allocate, jint file, jlong offset, jlong bytes) {
    int error;
    while ((error = posix_fallocate(file, offset, bytes)) == EINTR) continue;
    return -error;
}

NATIVE(jint, MappedFile, punch, jint file, jlong offset, jlong bytes) {
    return fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, bytes) == 0 ? 0 : -errno;
}

NATIVE(jint, MappedFile, truncate, jint file, jlong bytes) {
    return ftruncate(file, bytes) == 0 ? 0 : -errno;
}

/* It covers what was written through mappings, and on DAX it flushes the CPU's caches. */
NATIVE(jint, MappedFile, sync, jint file) {
    return fsync(file) == 0 ? 0 : -errno;
}

NATIVE(void, MappedFile, collapse, jlong address, jlong bytes) {
    madvise(POINTER(address), bytes, ADVICE_COLLAPSE);
}

NATIVE(jstring, MappedFile, describe, jint error) {
    return (*env)->NewStringUTF(env, strerror(error));
}
