/* The types, options and small tools that all parts share. gridload is one translation unit. */
#pragma once

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <netinet/tcp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "assumes a little-endian host");

enum { EXIT_BAD_REPLY = 1, EXIT_USAGE = 2, EXIT_BROKEN = 3 };
enum { KEY_LEN = 16, MIN_VALUE = 8, MAX_VALUE = 16 << 20, STALL_SECONDS = 30 };

typedef struct {
    char *data;
    size_t len, cap;
} Buf;
typedef struct {
    uint64_t key, sent_ns, id;
    bool get, delete, pending, missed;
} Request;
typedef struct {
    int fd;
    Buf in, out;
    size_t out_sent;
    bool wants_write;
    Request *slots;     /* --depth of them; a reply frees its slot for the next request */
    uint32_t next_slot; /* the slot answered next, for protocols that answer in order */
    uint32_t free_slot; /* with --rate: the slot used next */
} Conn;
typedef struct {
    enum { STORED, VALUE, MISS, ERROR, GARBLED, EVENT } kind;
    const char *data; /* the value, or an error's text */
    size_t len;
    uint64_t id;
} Reply;
typedef struct {
    const char *name;
    bool in_order;
    void (*handshake)(Conn *);
    void (*encode)(Buf *, const Request *);
    size_t (*decode)(const char *, size_t, Reply *); /* bytes used; 0 if incomplete */
} Protocol;

static struct {
    const Protocol *protocol;
    const char *cluster, *map;
    uint32_t port, conns, depth, maps, value_min, value_max, pid, ttl, hold;
    uint64_t keys, ops, seed, shift, grow_from, parts_of;
    double gets, deletes, zipf, warmup, duration, rate;
    bool put, json, preload, read_back, fill_misses, no_misses, some_partitions;
} opt = {.cluster = "dev",
         .map = "load",
         .conns = 1,
         .depth = 1,
         .value_min = 100,
         .value_max = 100,
         .keys = 1000000,
         .ops = 1000000000,
         .seed = 1,
         .gets = 0.5};

static _Noreturn __attribute__((format(printf, 2, 3))) void die(int code, const char *fmt, ...) {
    va_list args;
    va_start(args, fmt);
    fputs("gridload: ", stderr);
    vfprintf(stderr, fmt, args);
    fputc('\n', stderr);
    va_end(args);
    exit(code);
}

static void *checked(void *p) {
    if (!p) die(EXIT_BROKEN, "out of memory");
    return p;
}

static uint64_t mix(uint64_t x) { /* SplitMix64 */
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static uint64_t clock_ns(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * UINT64_C(1000000000) + t.tv_nsec;
}

static char *reserve(Buf *b, size_t n) {
    if (b->cap - b->len < n) b->data = checked(realloc(b->data, b->cap = 2 * (b->len + n)));
    return b->data + b->len;
}

static inline void add(Buf *b, const void *p, size_t n) {
    memcpy(reserve(b, n), p, n);
    b->len += n;
}
static inline void add_text(Buf *b, const char *s) {
    add(b, s, strlen(s));
}
static inline void add32(Buf *b, uint32_t v) {
    add(b, &v, 4);
}
static inline void add64(Buf *b, uint64_t v) {
    add(b, &v, 8);
}
static inline uint16_t read16(const char *p) {
    uint16_t v;
    memcpy(&v, p, 2);
    return v;
}
static inline uint32_t read32(const char *p) {
    uint32_t v;
    memcpy(&v, p, 4);
    return v;
}
static inline uint64_t read64(const char *p) {
    uint64_t v;
    memcpy(&v, p, 8);
    return v;
}

static void add_decimal(Buf *b, uint32_t v) {
    char digits[10], *p = digits + sizeof digits;
    do *--p = '0' + v % 10;
    while (v /= 10);
    add(b, p, digits + sizeof digits - p);
}
