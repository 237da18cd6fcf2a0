#include "formats/json_keys.h"

#include "column/json_strings.h"

/* Files that use keys as data have no end of them. Those past these limits are looked up each time. */
enum { MOST_OTHER_KEYS = 2048, LONGEST_LEARNT_KEY = 256 };

const char json_unknown_key[] = "a known key";

JsonKey *json_keys_start(JsonKeys *keys) {
    JsonKey *key = ARENA_NEW(&keys->arena, JsonKey, 1);
    *key = (JsonKey){.mask = UINT32_MAX, .next = keys->unlearnt ? keys->unlearnt : key};
    return key;
}

void json_keys_init(JsonKeys *keys, JsonResolver *resolve, void *context) {
    *keys = (JsonKeys){.resolve = resolve, .context = context, .record = 1};
    keys->unlearnt = json_keys_start(keys);
    for (size_t i = 0; i < JSON_RECENT_KEYS; i++) keys->recent[i] = keys->unlearnt;
}

void json_keys_free(JsonKeys *keys) {
    arena_free(&keys->arena);
    arena_free(&keys->scratch);
}

static JsonKey *add_key(JsonKeys *keys, const void *outer, const char *at, size_t size, uint64_t hash) {
    JsonKey *key = json_keys_start(keys);
    key->outer = outer;
    key->size = size;
    key->text = arena_copy(&keys->arena, at, size);
    if (size <= JSON_PATTERN_SIZE) {
        memcpy(key->pattern, at, size);
        key->mask = UINT32_MAX >> (JSON_PATTERN_SIZE - size);
    }
    ARENA_PUSH(&keys->arena, keys->all, keys->count, key);
    lookup_add(&keys->arena, &keys->by_text, hash);
    return key;
}

JsonKey *json_learn_key(JsonKeys *keys, const char *text, void *outer, JsonSpan name, size_t size) {
    const char *at = text + name.before;
    uint64_t hash = lookup_hash(at, size) + (uintptr_t)outer;
    FOR_EACH_CANDIDATE(k, &keys->by_text, hash) {
        JsonKey *key = keys->all[k];
        if (key->outer == outer && key->size == size && memcmp(key->text, at, size) == 0) return key;
    }
    arena_reset(&keys->scratch);
    Str plain = json_text(text, name, &keys->scratch);
    void *target = keys->resolve(keys->context, outer, str_bytes(&plain), str_length(&plain));
    if (!target) return NULL;
    /* A pattern that held a line end could pass the end of a record in another file. */
    bool is_kept = keys->count < MOST_OTHER_KEYS + keys->expected && size <= LONGEST_LEARNT_KEY &&
                   !memchr(at, '\n', size);
    JsonKey *key = is_kept ? add_key(keys, outer, at, size, hash) : keys->unlearnt;
    key->target = target;
    return key;
}
