/* Keys and values. */
#pragma once

#include "json_values.h"

enum { POOL_OFFSETS = 4096 };
static char *pool; /* fixed noise; a value is its key's number followed by a slice of this */
static struct { double zeta, second, eta; } zipf;

static double random_unit(void) {
    return (mix(opt.seed += 0x9e3779b97f4a7c15) >> 11) * 0x1p-53;
}

static void init_workload(void) {
    pool = checked(malloc(opt.value_max + POOL_OFFSETS));
    for (size_t i = 0; i < opt.value_max + POOL_OFFSETS; i++) pool[i] = mix(i + 1);
    if (!opt.zipf) return;
    for (uint64_t i = 1; i <= opt.keys; i++) zipf.zeta += pow(i, -opt.zipf);
    zipf.second = 1 + pow(0.5, opt.zipf);
    zipf.eta = (1 - pow(2.0 / opt.keys, 1 - opt.zipf)) / (1 - zipf.second / zipf.zeta);
}

static uint64_t random_key(void) {
    double u = random_unit();
    if (!opt.zipf) return u * opt.keys;
    /* Gray et al., "Quickly generating billion-record synthetic databases", 1994. */
    uint64_t rank = u * zipf.zeta < 1 ? 0
        : u * zipf.zeta < zipf.second ? 1
                                      : opt.keys * pow(zipf.eta * (u - 1) + 1, 1 / (1 - opt.zipf));
    return (rank * 2654435761u + opt.shift) % opt.keys; /* a prime above any --keys: scatters the hot keys */
}

static void add_key(Buf *b, uint64_t key) { /* "key:000000000042" */
    char text[KEY_LEN] = "key:";
    for (int i = KEY_LEN - 1; i >= 4; i--, key /= 10) text[i] = '0' + key % 10;
    add(b, text, KEY_LEN);
}

static uint32_t value_len(uint64_t key) {
    return opt.value_min + (uint32_t) (mix(key) >> 32) % (opt.value_max - opt.value_min + 1);
}

static const char *value_tail(uint64_t key) {
    return pool + mix(key) % POOL_OFFSETS;
}

static void add_value(Buf *b, uint64_t key) {
    if (opt.json) {
        add_json_value(b, key, value_len(key));
    } else {
        add64(b, key);
        add(b, value_tail(key), value_len(key) - 8);
    }
}

static bool is_value_of(uint64_t key, const char *p, size_t len) {
    static Buf expected;
    if (opt.json) {
        expected.len = 0;
        add_value(&expected, key);
        return len == expected.len && !memcmp(p, expected.data, len);
    }
    return len == value_len(key) && read64(p) == key && !memcmp(p + 8, value_tail(key), len - 8);
}
