/* Latencies, counts and the server's use of CPU and memory. */
#pragma once

#include "common.h"

enum { SUB_BITS = 7, BUCKETS = 64 << SUB_BITS }; /* log-linear histogram, under 1% error */
static struct { uint64_t ops, gets, misses, max_ns, histogram[BUCKETS]; } measured;
static uint64_t misses, errors, wrong; /* these include the warm-up */

static void record_latency(uint64_t ns) {
    int shift = ns >> SUB_BITS ? 63 - __builtin_clzll(ns) - SUB_BITS : 0;
    measured.histogram[((uint64_t) shift << SUB_BITS) + (ns >> shift)]++;
    if (ns > measured.max_ns) measured.max_ns = ns;
}

static double percentile_us(double share) {
    uint64_t seen = 0, i = 0;
    while ((seen += measured.histogram[i]) < share * measured.ops) i++;
    int shift = i >> SUB_BITS ? (i >> SUB_BITS) - 1 : 0;
    return ((i - ((uint64_t) shift << SUB_BITS)) << shift) / 1e3;
}

typedef struct {
    double user_s, system_s, rss_bytes;
} Usage;

static Usage server_usage(void) {
    if (!opt.pid) return (Usage){0};
    char path[32], line[1024], *fields;
    snprintf(path, sizeof path, "/proc/%u/stat", opt.pid);
    FILE *f = fopen(path, "r");
    double user, system, pages, tick = sysconf(_SC_CLK_TCK);
    if (!f || !fgets(line, sizeof line, f) || !(fields = strrchr(line, ')'))
        || sscanf(fields,
                  ") %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %lf %lf"
                  " %*s %*s %*s %*s %*s %*s %*s %*s %lf",
                  &user, &system, &pages)
            != 3)
        die(EXIT_BROKEN, "cannot read %s", path);
    fclose(f);
    return (Usage){user / tick, system / tick, pages * sysconf(_SC_PAGESIZE)};
}
