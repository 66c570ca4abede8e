/* Values like a shop's session records: fixed field names, words from a small vocabulary, and random ids and numbers.
 */
#pragma once

#include "common.h"

static uint64_t next_random(uint64_t *state) {
    return mix(*state += 0x9e3779b97f4a7c15);
}

static void add_hex(Buf *b, uint64_t bits, int digits) {
    char *p = reserve(b, digits);
    for (int i = 0; i < digits; i++, bits >>= 4) p[i] = "0123456789abcdef"[bits & 15];
    b->len += digits;
}

/* One of 4,096 words. */
static void add_word(Buf *b, uint64_t bits) {
    static const char SYLLABLES[16][4] = {"ban", "cor", "del", "fin", "gar", "hol", "ist", "lum",
                                          "mer", "nor", "pel", "ros", "sta", "tur", "ven", "wil"};
    for (int i = 0; i < 3; i++, bits >>= 4) add(b, SYLLABLES[bits & 15], 3);
}

static void add_cart_line(Buf *b, uint64_t *state) {
    static const char *const CATEGORIES[] = {"books", "garden", "kitchen", "toys",
                                             "tools", "sports", "music",   "office"};
    uint64_t bits = next_random(state);
    add_text(b, "{\"sku\":\"SKU-");
    add_decimal(b, (bits >> 40) % 1000000);
    add_text(b, "\",\"title\":\"");
    add_word(b, bits);
    add_text(b, " ");
    add_word(b, bits >> 12);
    add_text(b, "\",\"category\":\"");
    add_text(b, CATEGORIES[bits >> 24 & 7]);
    add_text(b, "\",\"quantity\":");
    add_decimal(b, 1 + (bits >> 27 & 3));
    add_text(b, ",\"priceCents\":");
    add_decimal(b, next_random(state) % 20000);
    add_text(b, bits >> 29 & 7 ? ",\"inStock\":true}," : ",\"inStock\":false},");
}

/* The text is cut off at its length, so it is like JSON rather than valid. */
static void add_json_value(Buf *b, uint64_t key, size_t len) {
    size_t start = b->len;
    uint64_t state = mix(key);
    add_text(b, "{\"id\":");
    add_decimal(b, key);
    add_text(b, ",\"session\":\"");
    add_hex(b, next_random(&state), 16);
    add_hex(b, next_random(&state), 16);
    add_text(b, "\",\"user\":{\"name\":\"");
    uint64_t bits = next_random(&state);
    add_word(b, bits);
    add_text(b, "\",\"email\":\"");
    add_word(b, bits >> 12);
    add_text(b, "@example.com\",\"locale\":\"en-GB\"},\"createdAt\":17");
    add_decimal(b, 10000000 + (bits >> 24) % 90000000);
    add_text(b, ",\"csrfToken\":\"");
    add_hex(b, next_random(&state), 16);
    add_text(b, "\",\"cart\":[");
    while (b->len - start < len) add_cart_line(b, &state);
    b->len = start + len;
}
