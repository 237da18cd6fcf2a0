#include "formats/json_fields.h"

#include "formats/json_strings.h"

/* Files that use keys as data have no end of them. Those past these limits are looked up each time. */
enum { MOST_OTHER_KEYS = 2048, LONGEST_LEARNT_KEY = 256, PATTERN_SIZE = 32 };

const char json_unknown_key[] = "a known key";

typedef struct JsonKey JsonKey;

/* The name of a column, or the part of one before a dot. */
typedef struct JsonPath {
    const char *name;
    size_t length;
    uint32_t column; /* or the count of columns */
    bool leads_on;
    JsonKey *start;  /* stands before the first key of its objects */
    uint64_t record; /* the last that had it, */
    JsonSpan span;   /* and where */
} JsonPath;

/* One spelling of a key, in the objects at one path. */
struct JsonKey {
    char pattern[PATTERN_SIZE]; /* from its first quote to its colon */
    uint32_t mask;              /* a bit for each byte of that */
    uint32_t size;
    uint32_t column;
    JsonKey *next;   /* is likely to follow it */
    JsonPath *inner; /* NULL unless columns lie inside its value */
    const JsonPath *outer;
    const char *text; /* all `size` bytes */
    uint64_t missed;  /* the last record in which `next` was wrong */
};

/* Its pattern matches no text that starts with a quote. */
static JsonKey *new_key(JsonFields *fields) {
    JsonKey *key = ARENA_NEW(&fields->arena, JsonKey, 1);
    *key = (JsonKey){.mask = UINT32_MAX, .column = fields->column_count};
    key->next = fields->unlearnt ? fields->unlearnt : key;
    return key;
}

static JsonPath *find_path(const JsonFields *fields, const char *name, size_t length) {
    FOR_EACH_CANDIDATE(p, &fields->paths_by_name, lookup_hash(name, length)) {
        JsonPath *path = fields->paths[p];
        if (path->length == length && memcmp(path->name, name, length) == 0) return path;
    }
    return NULL;
}

static JsonPath *new_path(JsonFields *fields, const char *name, size_t length) {
    JsonPath *path = ARENA_NEW(&fields->arena, JsonPath, 1);
    *path = (JsonPath){name, length, fields->column_count, .start = new_key(fields)};
    return path;
}

static JsonPath *add_path(JsonFields *fields, const char *name, size_t length) {
    JsonPath *path = find_path(fields, name, length);
    if (path) return path;
    path = new_path(fields, name, length);
    ARENA_PUSH(&fields->arena, fields->paths, fields->path_count, path);
    lookup_add(&fields->arena, &fields->paths_by_name, lookup_hash(name, length));
    return path;
}

void json_fields_init(JsonFields *fields, const FileColumn *columns, size_t count) {
    *fields = (JsonFields){.column_count = count, .is_closed = count > 0 && columns->guess, .record = 1};
    fields->unlearnt = new_key(fields);
    fields->root = new_path(fields, "", 0);
    for (size_t i = 0; i < JSON_RECENT_KEYS; i++) fields->recent[i] = fields->unlearnt;
    for (size_t c = 0; c < count; c++) {
        const char *name = columns[c].name;
        add_path(fields, name, strlen(name))->column = c;
        for (const char *dot = name; !fields->is_closed && (dot = strchr(dot, '.')); dot++)
            add_path(fields, name, dot - name)->leads_on = true;
    }
}

void json_fields_free(JsonFields *fields) {
    arena_free(&fields->arena);
    arena_free(&fields->scratch);
}

static JsonPath *path_of_key(JsonFields *fields, const JsonPath *outer, const char *text, JsonSpan key) {
    arena_reset(&fields->scratch);
    Str name = json_text(text, key, &fields->scratch);
    if (outer == fields->root) return find_path(fields, str_bytes(&name), str_length(&name));
    size_t length = outer->length + 1 + str_length(&name);
    char *whole = arena_bytes(&fields->scratch, length);
    memcpy(mempcpy(whole, outer->name, outer->length + 1), str_bytes(&name), str_length(&name));
    return find_path(fields, whole, length);
}

/* `size` counts from the key's first quote to its colon. NULL if the key is not allowed. */
static JsonKey *learn_key(JsonFields *fields, const JsonCursor *cursor, const JsonPath *outer, JsonSpan name,
                          size_t size) {
    const char *at = cursor->text + name.before;
    uint64_t hash = lookup_hash(at, size) + (uintptr_t)outer;
    FOR_EACH_CANDIDATE(k, &fields->keys_by_text, hash) {
        JsonKey *key = fields->keys[k];
        if (key->outer == outer && key->size == size && memcmp(key->text, at, size) == 0) return key;
    }
    JsonPath *path = path_of_key(fields, outer, cursor->text, name);
    if (!path && fields->is_closed) return NULL;
    JsonKey *key = fields->unlearnt;
    /* A pattern that held a line end could pass the end of a record in another file. */
    if (fields->key_count < MOST_OTHER_KEYS + fields->path_count && size <= LONGEST_LEARNT_KEY &&
        !memchr(at, '\n', size)) {
        key = new_key(fields);
        key->outer = outer;
        key->size = size;
        key->text = arena_copy(&fields->arena, at, size);
        if (size <= PATTERN_SIZE) {
            memcpy(key->pattern, at, size);
            key->mask = UINT32_MAX >> (PATTERN_SIZE - size);
        }
        ARENA_PUSH(&fields->arena, fields->keys, fields->key_count, key);
        lookup_add(&fields->arena, &fields->keys_by_text, hash);
    }
    key->column = path ? path->column : fields->column_count;
    key->inner = path && path->leads_on ? path : NULL;
    return key;
}

ALWAYS_INLINE bool key_stands_at(const JsonKey *key, const char *at) {
    uint32_t same = json_mask((Bytes)(json_load(at) == json_load(key->pattern))) |
                    json_mask((Bytes)(json_load(at + 16) == json_load(key->pattern + 16))) << 16;
    return (~same & key->mask) == 0;
}

/* By the first and the last eight bytes. */
ALWAYS_INLINE size_t quick_hash(const JsonPath *outer, const char *at, size_t size) {
    uint64_t head = load_u64(at) << 8 * (8 - MIN(size, 8)), tail = load_u64(at + MAX(size, 8) - 8);
    tail = size < 8 ? 0 : tail;
    return ((head ^ (uintptr_t)outer) * 0x9E3779B97F4A7C15 + tail * 0xC2B2AE3D27D4EB4F) >> 54;
}
_Static_assert(JSON_RECENT_KEYS == 1 << (64 - 54), "quick_hash gives an index");

/* For a key that is not the one that was foreseen. The forecast changes only if it fails in two records
 * running, so a key that is now and then missing costs one miss and not two. */
ALWAYS_INLINE const char *pass_other_key(JsonFields *fields, JsonCursor *cursor, const char *at,
                                         const JsonPath *outer, JsonKey *previous, JsonKey **found) {
    JsonSpan name;
    const char *end = json_pass_key(cursor, at, &name);
    if (UNLIKELY(!end)) return NULL;
    JsonKey **recent = &fields->recent[quick_hash(outer, at, end - at)], *key = *recent;
    if (UNLIKELY(key->outer != outer || !key_stands_at(key, at))) {
        if (!(key = learn_key(fields, cursor, outer, name, end - at)))
            return json_fail(cursor, at, json_unknown_key);
        *recent = key;
    }
    bool changes = (previous->missed + 1 == fields->record) | (previous->next == fields->unlearnt);
    previous->next = changes && previous != fields->unlearnt ? key : previous->next;
    previous->missed = fields->record;
    *found = key;
    return end;
}

static const char *pass_members(JsonFields *fields, JsonCursor *cursor, const char *at, const JsonPath *outer,
                                size_t depth, JsonSpan *row);

static const char *pass_inner(JsonFields *fields, JsonCursor *cursor, const char *at, JsonPath *path,
                              size_t depth, JsonSpan *row) {
    for (size_t c = 0; UNLIKELY(path->record == fields->record) && c < fields->column_count; c++)
        if (row[c].before > path->span.before && row[c].before < path->span.end) row[c] = (JsonSpan){0};
    const char *end;
    JsonSpan span = {at - 1 - cursor->text, 0, JSON_MEMBERS};
    if (*at != '{' || depth >= JSON_MOST_DEPTH)
        end = json_pass_value(cursor, at, depth, &span);
    else if ((end = pass_members(fields, cursor, at, path, depth + 1, row)))
        span.end = end - cursor->text;
    path->record = fields->record;
    row[path->column] = path->span = span;
    return end;
}

static const char *pass_members(JsonFields *fields, JsonCursor *cursor, const char *at, const JsonPath *outer,
                                size_t depth, JsonSpan *row) {
    at = json_pass_space(cursor, at + 1);
    if (*at == '}') return at + 1;
    for (JsonKey *key = outer->start;; at = json_pass_space(cursor, at + 1)) {
        if (LIKELY(key_stands_at(key->next, at)) && LIKELY(*at == '"')) {
            key = key->next;
            at += key->size;
        } else if (!(at = pass_other_key(fields, cursor, at, outer, key, &key))) {
            return NULL;
        }
        at = json_pass_space(cursor, at);
        at = key->inner ? pass_inner(fields, cursor, at, key->inner, depth, row)
                        : json_pass_value(cursor, at, depth, &row[key->column]);
        if (UNLIKELY(!at)) return NULL;
        if (LIKELY(*at == ',')) continue;
        at = json_pass_space(cursor, at);
        if (*at == '}') return at + 1;
        if (*at != ',') return json_fail(cursor, at, "',' or '}'");
    }
}

const char *json_fields_find(JsonFields *fields, JsonCursor *cursor, const char *at, JsonSpan *row) {
    if (*at != '{') return json_fail(cursor, at, "an object");
    fields->record++;
    memset(row, 0, fields->column_count * sizeof *row);
    return pass_members(fields, cursor, at, fields->root, 1, row);
}
