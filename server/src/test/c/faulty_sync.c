/*
 * Preloaded into a member, it stands for a bad disk. FAULTY_SYNC names a directory. While that has a file "stall",
 * fdatasync creates the file "stalled" and waits. While it has a file "fail", fdatasync fails.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int fdatasync(int fd) {
    int switches = open(getenv("FAULTY_SYNC"), O_RDONLY | O_DIRECTORY);
    while (faccessat(switches, "stall", F_OK, 0) == 0) {
        close(openat(switches, "stalled", O_CREAT | O_WRONLY, 0600));
        usleep(10000);
    }
    int fails = faccessat(switches, "fail", F_OK, 0) == 0;
    close(switches);
    if (fails) {
        errno = EIO;
        return -1;
    }
    return syscall(SYS_fdatasync, fd);
}
