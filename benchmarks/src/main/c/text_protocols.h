/* RESP and the memcached protocols. */
#pragma once

#include "workload.h"

static bool starts(const char *p, size_t n, const char *s) {
    return n >= strlen(s) && !memcmp(p, s, strlen(s));
}

/* Takes the first line as an error until the caller knows better. Returns its length, or 0. */
static size_t first_line(const char *p, size_t n, Reply *r) {
    const char *end = memchr(p, '\n', n);
    *r = (Reply){.kind = ERROR, .data = p, .len = end ? end + 1 - p : 0};
    return r->len;
}

/* A value whose length is at p[digits_at], which follows the first line and ends in trailer. */
static size_t text_value(const char *p, size_t n, size_t digits_at, const char *trailer, Reply *r) {
    size_t line = r->len, len = 0;
    for (size_t i = digits_at; i < line && p[i] >= '0' && p[i] <= '9'; i++)
        if ((len = len * 10 + p[i] - '0') > MAX_VALUE) die(EXIT_BROKEN, "bad value length");
    size_t total = line + len + strlen(trailer);
    if (n < total) return 0;
    if (!starts(p + line + len, n - line - len, trailer)) die(EXIT_BROKEN, "bad end of value");
    *r = (Reply){.kind = VALUE, .data = p + line, .len = len};
    return total;
}

static void add_sized_value(Buf *b, uint64_t key) {
    add_decimal(b, value_len(key));
    add_text(b, "\r\n");
    add_value(b, key);
}

static void resp_encode(Buf *b, const Request *r) {
    add_text(b, r->get ? "*2\r\n$3\r\nGET" : opt.ttl ? "*5\r\n$3\r\nSET" : "*3\r\n$3\r\nSET");
    add_text(b, "\r\n$16\r\n");
    add_key(b, r->key);
    if (!r->get) {
        add_text(b, "\r\n$");
        add_sized_value(b, r->key);
    }
    if (!r->get && opt.ttl) {
        char text[40];
        snprintf(text, sizeof text, "\r\n$2\r\nEX\r\n$%d\r\n%u", snprintf(NULL, 0, "%u", opt.ttl), opt.ttl);
        add_text(b, text);
    }
    add_text(b, "\r\n");
}

static size_t resp_decode(const char *p, size_t n, Reply *r) {
    size_t line = first_line(p, n, r);
    if (starts(p, line, "+OK"))
        r->kind = STORED;
    else if (starts(p, line, "$-1"))
        r->kind = MISS;
    else if (starts(p, line, "$"))
        return text_value(p, n, 1, "\r\n", r);
    return line;
}

static void memcached_encode(Buf *b, const Request *r) {
    add_text(b, r->get ? "get " : "set ");
    add_key(b, r->key);
    if (!r->get) {
        add_text(b, " 0 0 ");
        add_sized_value(b, r->key);
    }
    add_text(b, "\r\n");
}

static size_t memcached_decode(const char *p, size_t n, Reply *r) {
    size_t line = first_line(p, n, r);
    if (starts(p, line, "STORED"))
        r->kind = STORED;
    else if (starts(p, line, "END"))
        r->kind = MISS;
    else if (starts(p, line, "VALUE ")) /* VALUE <key> 0 <length> */
        return text_value(p, n, 6 + KEY_LEN + 3, "\r\nEND\r\n", r);
    return line;
}

/* memcached batches its replies to pipelined meta commands better than those to "get". */
static void meta_encode(Buf *b, const Request *r) {
    add_text(b, r->get ? "mg " : "ms ");
    add_key(b, r->key);
    add_text(b, r->get ? " v" : " ");
    if (!r->get) add_sized_value(b, r->key);
    add_text(b, "\r\n");
}

static size_t meta_decode(const char *p, size_t n, Reply *r) {
    size_t line = first_line(p, n, r);
    if (starts(p, line, "HD"))
        r->kind = STORED;
    else if (starts(p, line, "EN"))
        r->kind = MISS;
    else if (starts(p, line, "VA "))
        return text_value(p, n, 3, "\r\n", r);
    return line;
}
