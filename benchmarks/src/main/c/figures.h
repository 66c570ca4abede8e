/* Latencies, counts and the server's use of CPU and memory. */
#pragma once

#include "common.h"

enum { SUB_BITS = 7, BUCKETS = 64 << SUB_BITS }; /* log-linear histogram, under 1% error */
typedef struct {
    uint64_t ops, gets, misses, max_ns, histogram[BUCKETS];
} Tally;
static Tally measured, part;           /* the latter for --parts-of */
static uint64_t misses, errors, wrong; /* these include the warm-up */

static void record_latency(Tally *t, uint64_t ns) {
    int shift = ns >> SUB_BITS ? 63 - __builtin_clzll(ns) - SUB_BITS : 0;
    t->histogram[((uint64_t) shift << SUB_BITS) + (ns >> shift)]++;
    if (ns > t->max_ns) t->max_ns = ns;
    t->ops++;
}

static double percentile_us(const Tally *t, double share) {
    uint64_t seen = 0, i = 0;
    while ((seen += t->histogram[i]) < share * t->ops) i++;
    int shift = i >> SUB_BITS ? (i >> SUB_BITS) - 1 : 0;
    return ((i - ((uint64_t) shift << SUB_BITS)) << shift) / 1e3;
}

static void end_part(uint64_t keys) {
    printf("part part_keys=%" PRIu64 " part_p9999_us=%.1f part_max_us=%.1f\n", keys, percentile_us(&part, 0.9999),
           part.max_ns / 1e3);
    memset(&part, 0, sizeof part);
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
