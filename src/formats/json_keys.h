/* Tells what the keys of JSON objects stand for.
 *
 * Each key that is met is learnt with what it leads to, and with the key that followed it. So most keys cost
 * one comparison of 32 bytes. */
#pragma once

#include "base/lookup.h"
#include "column/json_syntax.h"

enum { JSON_RECENT_KEYS = 1024, JSON_PATTERN_SIZE = 32 };

/* One spelling of a key, in the objects at one path. */
typedef struct JsonKey {
    char pattern[JSON_PATTERN_SIZE]; /* from its first quote to its colon */
    uint32_t mask;                   /* a bit for each byte of that */
    uint32_t size;
    struct JsonKey *next; /* is likely to follow it */
    void *target;
    const void *outer; /* the target of the key whose value holds it */
    const char *text;  /* all `size` bytes */
    uint64_t missed;   /* the last record in which `next` was wrong */
} JsonKey;

/* What a key stands for in the objects at `outer`, or NULL if it is not allowed there. */
typedef void *JsonResolver(void *context, void *outer, const char *name, size_t length);

typedef struct JsonKeys {
    Arena arena, scratch;
    JsonResolver *resolve;
    void *context;
    size_t expected; /* how many keys its user has a use for */
    uint64_t record; /* its user counts the records that are begun */
    JsonKey **all, *unlearnt;
    size_t count;
    Lookup by_text;
    JsonKey *recent[JSON_RECENT_KEYS]; /* by a quicker hash */
} JsonKeys;

void json_keys_init(JsonKeys *keys, JsonResolver *resolve, void *context);
void json_keys_free(JsonKeys *keys);
/* A key that matches no text, to stand before the first key of the objects at one path. */
JsonKey *json_keys_start(JsonKeys *keys);

extern const char json_unknown_key[]; /* the `expected` of a key that is not allowed */

/* `size` counts from the key's first quote to its colon. NULL if the key is not allowed. */
JsonKey *json_learn_key(JsonKeys *keys, const char *text, void *outer, JsonSpan name, size_t size);

ALWAYS_INLINE bool json_key_stands_at(const JsonKey *key, const char *at) {
    uint32_t same = bytes_mask((Bytes)(bytes_load(at) == bytes_load(key->pattern))) |
                    bytes_mask((Bytes)(bytes_load(at + 16) == bytes_load(key->pattern + 16))) << 16;
    return (~same & key->mask) == 0;
}

/* By the first and the last eight bytes. */
ALWAYS_INLINE size_t json_quick_hash(const void *outer, const char *at, size_t size) {
    uint64_t head = load_u64(at) << 8 * (8 - MIN(size, 8)), tail = load_u64(at + MAX(size, 8) - 8);
    tail = size < 8 ? 0 : tail;
    return ((head ^ (uintptr_t)outer) * 0x9E3779B97F4A7C15 + tail * 0xC2B2AE3D27D4EB4F) >> 54;
}
_Static_assert(JSON_RECENT_KEYS == 1 << (64 - 54), "json_quick_hash gives an index");

/* For a key that is not the one that was foreseen. The forecast changes only if it fails in two records
 * running, so a key that is now and then missing costs one miss and not two. */
ALWAYS_INLINE const char *json_pass_other_key(JsonKeys *keys, JsonCursor *cursor, const char *at, void *outer,
                                              JsonKey *previous, JsonKey **found) {
    JsonSpan name;
    const char *end = json_pass_key(cursor, at, &name);
    if (UNLIKELY(!end)) return NULL;
    JsonKey **recent = &keys->recent[json_quick_hash(outer, at, end - at)], *key = *recent;
    if (UNLIKELY(key->outer != outer || !json_key_stands_at(key, at))) {
        if (!(key = json_learn_key(keys, cursor->text, outer, name, end - at)))
            return json_fail(cursor, at, json_unknown_key);
        *recent = key;
    }
    bool changes = (previous->missed + 1 == keys->record) | (previous->next == keys->unlearnt);
    previous->next = changes && previous != keys->unlearnt ? key : previous->next;
    previous->missed = keys->record;
    *found = key;
    return end;
}

/* Passes the value of a key with this target, which stands inside `depth` arrays and objects. */
typedef const char *JsonValueStep(void *context, JsonCursor *cursor, const char *at, void *target,
                                  size_t depth, JsonSpan *row);

/* Passes the object at `at`. `depth` counts it. */
ALWAYS_INLINE const char *json_pass_members(JsonKeys *keys, JsonCursor *cursor, const char *at, void *outer,
                                            JsonKey *key, size_t depth, JsonSpan *row, JsonValueStep *step) {
    at = json_pass_space(cursor, at + 1);
    if (*at == '}') return at + 1;
    for (;; at = json_pass_space(cursor, at + 1)) {
        if (LIKELY(json_key_stands_at(key->next, at)) && LIKELY(*at == '"')) {
            key = key->next;
            at += key->size;
        } else if (!(at = json_pass_other_key(keys, cursor, at, outer, key, &key))) {
            return NULL;
        }
        at = step(keys->context, cursor, json_pass_space(cursor, at), key->target, depth, row);
        if (UNLIKELY(!at)) return NULL;
        if (LIKELY(*at == ',')) continue;
        at = json_pass_space(cursor, at);
        if (*at == '}') return at + 1;
        if (*at != ',') return json_fail(cursor, at, "',' or '}'");
    }
}
