/* The Hazelcast client protocol 2.x: keys are Strings, values are byte[]. */
#pragma once

#include "workload.h"

enum {
    HZ_ERROR = 0,
    HZ_AUTH = 0x000100,
    HZ_PUT = 0x010100,
    HZ_GET = 0x010200,
    HZ_DELETE = 0x010900,
    HZ_SET = 0x010f00
};
enum {
    HZ_WHOLE = 0xc000,
    HZ_FINAL = 1 << 13,
    HZ_BEGIN = 1 << 12,
    HZ_END = 1 << 11,
    HZ_NULL = 1 << 10,
    HZ_EVENT = 1 << 9
};
enum { HZ_STRING = -11, HZ_BYTES = -12 };
enum { FRAME_HEADER = 6, REPLY_HEADER = FRAME_HEADER + 13, DATA_HEADER = 12 };
enum { MAX_PARTITIONS = 1 << 15, MAX_KEY_DRAWS = 1 << 24 };
static int32_t partition_count;
static bool wanted_partition[MAX_PARTITIONS];

static uint32_t rotl(uint32_t x, int n) {
    return x << n | x >> (32 - n);
}

/* MurmurHash3_x86_32, with Hazelcast's seed, of a key's serialized payload (whole words here). */
static int32_t hz_partition(const char *payload) {
    uint32_t h = 0x01000193;
    for (int i = 0; i < 4 + KEY_LEN; i += 4)
        h = rotl(h ^ rotl(read32(payload + i) * 0xcc9e2d51, 15) * 0x1b873593, 13) * 5 + 0xe6546b64;
    h ^= 4 + KEY_LEN;
    h = (h ^ h >> 16) * 0x85ebca6b;
    h = (h ^ h >> 13) * 0xc2b2ae35;
    int32_t hash = h ^ h >> 16;
    return hash == INT32_MIN ? 0 : abs(hash) % partition_count;
}

/* One generator for each member, given that member's partitions, routes as a smart client does. */
static uint64_t random_key_in_partitions(void) {
    static Buf payload;
    for (int draws = 0; draws < MAX_KEY_DRAWS; draws++) {
        uint64_t key = random_key();
        payload.len = 0;
        add32(&payload, htonl(KEY_LEN));
        add_key(&payload, key);
        int32_t partition = hz_partition(payload.data);
        if (partition < MAX_PARTITIONS && wanted_partition[partition]) return key;
    }
    die(EXIT_USAGE, "no key lies in --partitions");
}

static void hz_frame(Buf *b, size_t len, uint16_t flags) {
    add32(b, FRAME_HEADER + len);
    add(b, &flags, 2);
}

static void hz_string(Buf *b, const char *s) {
    hz_frame(b, strlen(s), 0);
    add_text(b, s);
}

static void hz_map_name(Buf *b, uint64_t key) {
    hz_frame(b, strlen(opt.map) + (opt.maps > 1 ? 4 : 0), 0);
    add_text(b, opt.map);
    if (opt.maps > 1) add_hex(b, key % opt.maps, 4);
}

static void hz_data_header(Buf *b, int32_t type, uint32_t len, uint16_t flags) {
    hz_frame(b, DATA_HEADER + len, flags);
    add32(b, 0); /* no explicit partition hash */
    add32(b, htonl(type));
    add32(b, htonl(len));
}

static void hz_encode(Buf *b, const Request *r) {
    bool has_value = !r->get && !r->delete;
    hz_frame(b, has_value ? 32 : 24, HZ_WHOLE);
    add32(b, r->get ? HZ_GET : r->delete ? HZ_DELETE : opt.put ? HZ_PUT : HZ_SET);
    add64(b, r->id);
    size_t partition_at = b->len;
    add32(b, 0);
    add64(b, 1);                                                     /* thread id */
    if (has_value) add64(b, opt.ttl ? opt.ttl * INT64_C(1000) : -1); /* -1 is the map's own TTL */
    hz_map_name(b, r->key);
    hz_data_header(b, HZ_STRING, KEY_LEN, has_value ? 0 : HZ_FINAL);
    add_key(b, r->key);
    int32_t partition = hz_partition(b->data + b->len - KEY_LEN - 4);
    memcpy(b->data + partition_at, &partition, 4);
    if (!has_value) return;
    hz_data_header(b, HZ_BYTES, value_len(r->key), HZ_FINAL);
    add_value(b, r->key);
}

static size_t hz_message_len(const char *p, size_t n) {
    for (size_t at = 0; at + FRAME_HEADER <= n;) {
        uint32_t len = read32(p + at);
        if (len < (at ? FRAME_HEADER : REPLY_HEADER) || len > 2 * MAX_VALUE)
            die(EXIT_BROKEN, "bad frame length %u", len);
        if (at + len > n) break;
        if (read16(p + at + 4) & HZ_FINAL) return at + len;
        at += len;
    }
    return 0;
}

static size_t hz_decode(const char *p, size_t n, Reply *r) {
    size_t total = hz_message_len(p, n);
    if (!total) return 0;
    if ((read16(p + 4) & HZ_WHOLE) != HZ_WHOLE) die(EXIT_BROKEN, "fragments are not supported");
    uint32_t type = read32(p + 6);
    const char *body = p + read32(p), *data = body + FRAME_HEADER;
    size_t body_len = p + total - body;
    *r = (Reply){.kind = GARBLED, .id = read64(p + 10), .data = body, .len = body_len};
    if (read16(p + 4) & HZ_EVENT)
        r->kind = EVENT;
    else if (type == HZ_ERROR)
        r->kind = ERROR;
    else if (type == HZ_SET + 1 || type == HZ_DELETE + 1)
        r->kind = STORED;
    else if ((type == HZ_GET + 1 || type == HZ_PUT + 1) && body_len >= FRAME_HEADER) {
        if (read16(body + 4) & HZ_NULL)
            r->kind = MISS;
        else if (body_len >= FRAME_HEADER + DATA_HEADER && (int32_t) ntohl(read32(data + 4)) == HZ_BYTES
                 && ntohl(read32(data + 8)) == body_len - FRAME_HEADER - DATA_HEADER)
            *r = (Reply){VALUE, data + DATA_HEADER, ntohl(read32(data + 8)), r->id};
    }
    return total;
}

static void hz_handshake(Conn *c) { /* the socket still blocks; each connection is its own client */
    Buf *b = &c->out;
    add_text(b, "CP2");
    hz_frame(b, 36, HZ_WHOLE);
    add32(b, HZ_AUTH);
    add64(b, 0);     /* correlation id */
    add32(b, -1);    /* partition */
    add(b, "\0", 1); /* the client's UUID is not null */
    add64(b, mix(clock_ns(CLOCK_REALTIME)));
    add64(b, (uint64_t) getpid() << 32 | c->fd);
    add(b, "\1\0\0", 3); /* serialization version 1, single-member routing, no CP routing */
    hz_string(b, opt.cluster);
    hz_frame(b, 0, HZ_NULL); /* user name */
    hz_frame(b, 0, HZ_NULL); /* password */
    hz_string(b, "CPP");
    hz_string(b, "5.7.0");
    hz_string(b, "gridload");
    hz_frame(b, 0, HZ_BEGIN); /* no labels */
    hz_frame(b, 0, HZ_END | HZ_FINAL);
    if (send(c->fd, b->data, b->len, MSG_NOSIGNAL) != (ssize_t) b->len) die(EXIT_BROKEN, "send: %m");
    while (!hz_message_len(c->in.data, c->in.len)) {
        ssize_t n = recv(c->fd, reserve(&c->in, 4096), 4096, 0);
        if (n <= 0) die(EXIT_BROKEN, "no answer to authentication");
        c->in.len += n;
    }
    const char *p = c->in.data; /* status (1), member UUID (17), version (1), partition count (4) */
    if (read32(p + 6) != HZ_AUTH + 1 || read32(p) < REPLY_HEADER + 23 || p[REPLY_HEADER] != 0)
        die(EXIT_BROKEN, "authentication refused (cluster name \"%s\")", opt.cluster);
    partition_count = read32(p + REPLY_HEADER + 19);
    if (partition_count <= 0) die(EXIT_BROKEN, "bad partition count %d", partition_count);
    size_t used = hz_message_len(p, c->in.len);
    memmove(c->in.data, p + used, c->in.len -= used);
    b->len = 0;
}
