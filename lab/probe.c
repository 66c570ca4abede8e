/*
 * Asks the kernel what the lab tests must not take from the member's own counters.
 *
 *   probe records PID      For each MiB of the process's PMem that holds markers, prints the address, node and
 *                          digits of the highest, and how many there are.
 *   probe watch            For each address read from standard input, sets a hardware watchpoint on every CPU and
 *                          prints "armed". After one more line it prints how often each CPU accessed the address.
 *   probe fill DIRECTORY   Prints how many bytes a bare memkind loop obtains there, in blocks of 1 MiB.
 *
 * A marker is MARKER_PREFIX and MARKER_DIGITS digits, anywhere in a value.
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MARKER_PREFIX "lab-record:"

enum { MARKER_DIGITS = 10, MIB = 1 << 20, MAX_CPUS = 64, LINE_BYTES = 512 };

static FILE *open_proc(int pid, const char *name) {
    char path[LINE_BYTES];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "r");
    if (!file) err(1, "%s", path);
    return file;
}

/* The node of the device under a DAX mapping. */
static int node_of_device(unsigned major, unsigned minor) {
    char path[LINE_BYTES];
    int node;
    snprintf(path, sizeof path, "/sys/dev/block/%u:%u/device/numa_node", major, minor);
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, "%d", &node) != 1) err(1, "%s", path);
    fclose(file);
    return node;
}

/* The node of an anonymous page, or a negative number if it has not been written. */
static int node_of_page(int pid, unsigned long address) {
    int node;
    if (syscall(SYS_move_pages, pid, 1L, &address, NULL, &node, 0) != 0) err(1, "move_pages");
    return node;
}

/* Whether a mapping has the policy that memkind gives to KMEM. */
static int is_bound(FILE *numa_maps, unsigned long start) {
    char line[LINE_BYTES];
    rewind(numa_maps);
    while (fgets(line, sizeof line, numa_maps)) {
        if (strtoul(line, NULL, 16) == start) return strstr(line, " bind:") != NULL;
    }
    return 0;
}

/* A device_node below 0 stands for anonymous memory. */
static void print_markers(int pid, int memory, unsigned long start, unsigned long end, int device_node) {
    static char window[MIB];
    size_t prefix_bytes = strlen(MARKER_PREFIX);
    for (unsigned long at = start; at < end; at += MIB) {
        if (device_node < 0 && node_of_page(pid, at) < 0) continue;
        ssize_t bytes = end - at < MIB ? end - at : MIB;
        if (pread(memory, window, bytes, at) != bytes) err(1, "reading %lx", at);

        char *limit = window + bytes - MARKER_DIGITS, *highest = NULL;
        int markers = 0;
        for (char *next = window; (next = memmem(next, limit - next, MARKER_PREFIX, prefix_bytes)); next++) {
            if (!highest || memcmp(next, highest, prefix_bytes + MARKER_DIGITS) > 0) highest = next;
            markers++;
        }
        if (!highest) continue;
        unsigned long address = at + (highest - window);
        int node = device_node < 0 ? node_of_page(pid, address) : device_node;
        printf("%lx %d %.*s %d\n", address, node, MARKER_DIGITS, highest + prefix_bytes, markers);
    }
}

static void records(int pid) {
    FILE *maps = open_proc(pid, "maps");
    int memory = fileno(open_proc(pid, "mem"));
    /* The kernel walks the page tables for each reading of numa_maps, so it is read once. */
    char *text = NULL;
    size_t size = 0;
    ssize_t length = getdelim(&text, &size, '\0', open_proc(pid, "numa_maps"));
    if (length < 0) err(1, "numa_maps");
    FILE *numa_maps = fmemopen(text, length, "r");

    char line[LINE_BYTES];
    while (fgets(line, sizeof line, maps)) {
        unsigned long start, end;
        unsigned major, minor;
        if (sscanf(line, "%lx-%lx rw%*s %*x %x:%x", &start, &end, &major, &minor) != 4) continue;
        if (strstr(line, "/memkind.")) {
            print_markers(pid, memory, start, end, node_of_device(major, minor));
        } else if (is_bound(numa_maps, start)) {
            print_markers(pid, memory, start, end, -1);
        }
    }
}

static void watch(void) {
    int cpus = sysconf(_SC_NPROCESSORS_ONLN), counters[MAX_CPUS];
    char line[LINE_BYTES];
    if (cpus > MAX_CPUS) errx(1, "too many CPUs");
    while (fgets(line, sizeof line, stdin)) {
        struct perf_event_attr event = {
            .type = PERF_TYPE_BREAKPOINT,
            .size = sizeof event,
            .bp_type = HW_BREAKPOINT_RW,
            .bp_addr = strtoul(line, NULL, 16),
            .bp_len = HW_BREAKPOINT_LEN_1,
            .exclude_kernel = 1,
        };
        for (int cpu = 0; cpu < cpus; cpu++) {
            counters[cpu] = syscall(SYS_perf_event_open, &event, -1, cpu, -1, 0L);
            if (counters[cpu] < 0) err(1, "perf_event_open");
        }
        puts("armed");
        if (!fgets(line, sizeof line, stdin)) return;
        for (int cpu = 0; cpu < cpus; cpu++) {
            unsigned long accesses;
            if (read(counters[cpu], &accesses, sizeof accesses) != sizeof accesses) err(1, "reading a counter");
            close(counters[cpu]);
            printf("%lu%c", accesses, cpu == cpus - 1 ? '\n' : ' ');
        }
    }
}

static void fill(const char *directory) {
    setenv("MEMKIND_HOG_MEMORY", "1", 1);
    void *library = dlopen("libmemkind.so.0", RTLD_NOW);
    if (!library) errx(1, "%s", dlerror());
    int (*create_pmem)(const char *, size_t, void **) = dlsym(library, "memkind_create_pmem");
    void *(*allocate)(void *, size_t) = dlsym(library, "memkind_malloc");
    void *kind;
    long bytes = 0;
    if (create_pmem(directory, 0, &kind) != 0) errx(1, "no PMEM kind in %s", directory);
    while (allocate(kind, MIB)) bytes += MIB;
    printf("%ld\n", bytes);
}

int main(int count, char **arguments) {
    setlinebuf(stdout);
    if (count == 3 && strcmp(arguments[1], "records") == 0) {
        records(atoi(arguments[2]));
    } else if (count == 2 && strcmp(arguments[1], "watch") == 0) {
        watch();
    } else if (count == 3 && strcmp(arguments[1], "fill") == 0) {
        fill(arguments[2]);
    } else {
        errx(2, "usage: probe records PID | watch | fill DIRECTORY");
    }
    return 0;
}
