#include "formats/json_walk.h"

#include "base/memory.h"
#include "column/cursor.h"
#include "column/decimal.h"

enum { SAFE_DIGITS = 18 }; /* any number of so many fits a bigint */
enum { MOST_EXPECTED_KEYS = 32 * 1024 };
#define USUAL_ITEM_BYTES (1 * MIB)

const char json_walk_stopped[] = "a value that fits";

static bool may_grow(JsonWalk *walk, size_t bytes, const char *purpose) {
    status_free(walk->failure);
    walk->failure = memory_ask(bytes, purpose);
    return !walk->failure.error;
}

static void *node_of_key(void *context, void *outer, const char *name, size_t length) {
    JsonWalk *walk = context;
    if (length == 0 || memchr(name, '\0', length)) return &walk->ignored;
    walk->keys.expected = MIN(walk->schema->count, MOST_EXPECTED_KEYS);
    JsonNode *node = json_schema_find(walk->schema, outer, name, length);
    if (node || !walk->learns) return node;
    return may_grow(walk, walk->schema->arena.size, "the keys of the input")
               ? json_schema_add(walk->schema, outer, name, length)
               : NULL;
}

void json_walk_init(JsonWalk *walk, JsonSchema *schema, bool learns) {
    *walk = (JsonWalk){.schema = schema, .learns = learns, .ignored.kinds = SEEN_MIX, .width = 1};
    json_keys_init(&walk->keys, node_of_key, walk);
}

void json_walk_free(JsonWalk *walk) {
    for (JsonItemRows *rows = walk->item_rows; rows; rows = rows->next) buffer_free(&rows->spans);
    json_keys_free(&walk->keys);
    status_free(walk->failure);
}

void json_walk_new_table(JsonWalk *walk) {
    for (JsonItemRows *rows = walk->item_rows; rows; rows = rows->next) rows->spans.size = rows->count = 0;
    walk->item_bytes = 0;
    walk->allowed_bytes = USUAL_ITEM_BYTES;
    walk->first_record = walk->keys.record + 1;
}

Status json_walk_failure(JsonWalk *walk, const JsonCursor *cursor) {
    if (cursor->expected != json_walk_stopped && cursor->expected != json_unknown_key) return STATUS_OK;
    Status failure = walk->failure;
    walk->failure = STATUS_OK;
    if (failure.error) return failure;
    return (Status){error_new(ERROR_MISTYPED, 0, "the input has changed since its schema was inferred")};
}

/* For a value that the node has not seen the like of. False if that shows the schema to be wrong. */
static bool admit(JsonWalk *walk, JsonNode *node, unsigned kinds, unsigned digits) {
    if (!walk->learns && (node->kinds != SEEN_NULLS || !(kinds & SEEN_STRINGS))) return false;
    json_schema_widen(walk->schema, node, kinds, digits);
    if (node->kinds == (SEEN_NULLS | 1 << JSON_LIST)) json_schema_add(walk->schema, node, "", 0);
    return true;
}

/* For a node that has seen no fraction. */
static bool admit_number(JsonWalk *walk, JsonNode *node, const char *at, const char *end) {
    bool is_negative = *at == '-';
    at += is_negative;
    size_t digits = cursor_pass_digits(&(Cursor){at, end});
    if (at + digits < end || digits > DECIMAL_MAX_SCALE) return admit(walk, node, SEEN_FRACTION, 0);
    if (digits <= SAFE_DIGITS || digits <= node->digits) return true;
    const char *limit = is_negative ? "9223372036854775808" : "9223372036854775807";
    return (digits == SAFE_DIGITS + 1 && memcmp(at, limit, digits) <= 0) || admit(walk, node, 0, digits);
}

ALWAYS_INLINE bool is_short_whole(const char *at, size_t length) {
    uint32_t others = (json_non_digits(at) | json_non_digits(at + 16) << 16) & ~1u; /* but for a sign */
    return (size_t)__builtin_ctz(others | 1u << SAFE_DIGITS) >= length;
}

/* A key that comes again must leave nothing of its first value. */
ALWAYS_INLINE void forget_inside(const JsonNode *node, JsonSpan *span, JsonKind earlier) {
    if (UNLIKELY(node->inner_slots && earlier)) memset(span + 1, 0, node->inner_slots * sizeof *span);
}

static const char *pass_nested(JsonWalk *walk, JsonCursor *cursor, const char *at, JsonNode *node,
                               size_t depth, JsonSpan *row);

ALWAYS_INLINE const char *pass_node(void *walk, JsonCursor *cursor, const char *at, void *target,
                                    size_t depth, JsonSpan *row) {
    JsonNode *node = target;
    JsonSpan *span = &row[node->slot];
    if (node->kinds == SEEN_MIX) return json_pass_value(cursor, at, depth, span);
    if ((*at | 0x20) == '{') return pass_nested(walk, cursor, at, node, depth, row);
    if (*at == 'n') forget_inside(node, span, span->kind);
    const char *end = json_pass_value(cursor, at, depth, span);
    if (UNLIKELY(!end)) return NULL;
    bool fits = LIKELY(node->kinds >> span->kind & 1) || admit(walk, node, 1 << span->kind, 0);
    if (fits && span->kind == JSON_NUMBER && !(node->kinds & SEEN_FRACTION))
        fits = LIKELY(is_short_whole(at, end - at)) || admit_number(walk, node, at, end);
    return LIKELY(fits) ? end : json_fail(cursor, at, json_walk_stopped);
}

static const char *pass_members(JsonWalk *walk, JsonCursor *cursor, const char *at, JsonNode *node,
                                size_t depth, JsonSpan *row) {
    if (UNLIKELY(!node->start)) node->start = json_keys_start(&walk->keys);
    return json_pass_members(&walk->keys, cursor, at, node, node->start, depth, row, pass_node);
}

/* Only the first record of a table may have more than the usual. */
static bool allow_items(JsonWalk *walk) {
    if (walk->keys.record != walk->first_record) return false;
    walk->allowed_bytes = 2 * walk->item_bytes;
    /* For the spans, their vectors and what is packed of those. */
    return may_grow(walk, 4 * walk->allowed_bytes, "the items of JSON arrays");
}

/* The row counts only once its item has been passed. */
ALWAYS_INLINE JsonSpan *new_item_row(JsonWalk *walk, JsonItemRows *rows) {
    size_t size = rows->width * sizeof(JsonSpan);
    if (UNLIKELY((walk->item_bytes += size) > walk->allowed_bytes) && !allow_items(walk)) return NULL;
    rows->spans.size = rows->count * size;
    return memset(buffer_reserve(&rows->spans, size), 0, size);
}

static const char *pass_items(JsonWalk *walk, JsonCursor *cursor, const char *at, const JsonNode *node,
                              size_t depth, JsonSpan *row) {
    at = json_pass_space(cursor, at + 1);
    if (*at == ']') return at + 1;
    for (JsonItemRows *rows = node->rows;; at = json_pass_space(cursor, at + 1)) {
        if (rows && !(row = new_item_row(walk, rows))) return json_fail(cursor, at, json_walk_stopped);
        if (UNLIKELY(!(at = pass_node(walk, cursor, at, node->item, depth, row)))) return NULL;
        if (rows) rows->count++;
        at = json_pass_space(cursor, at);
        if (*at == ']') return at + 1;
        if (*at != ',') return json_fail(cursor, at, "',' or ']'");
    }
}

static const char *pass_nested(JsonWalk *walk, JsonCursor *cursor, const char *at, JsonNode *node,
                               size_t depth, JsonSpan *row) {
    JsonKind kind = *at == '[' ? JSON_LIST : JSON_MEMBERS;
    JsonSpan *span = &row[node->slot];
    if (UNLIKELY(depth >= JSON_MOST_DEPTH)) return json_fail(cursor, at, json_too_deep);
    if (UNLIKELY(!(node->kinds >> kind & 1))) {
        if (!admit(walk, node, 1 << kind, 0)) return json_fail(cursor, at, json_walk_stopped);
        if (node->kinds == SEEN_MIX) return json_pass_nested(cursor, at, depth);
    }
    forget_inside(node, span, span->kind);
    span->kind = kind;
    if (kind == JSON_MEMBERS) return pass_members(walk, cursor, at, node, depth + 1, row);
    if (node->rows) span->before = node->rows->count;
    at = pass_items(walk, cursor, at, node, depth + 1, row);
    if (node->rows) span->end = node->rows->count;
    return at;
}

const char *json_walk_record(JsonWalk *walk, JsonCursor *cursor, const char *at, JsonSpan *row) {
    if (*at != '{') return json_fail(cursor, at, "an object");
    walk->keys.record++;
    memset(row, 0, walk->width * sizeof *row);
    return pass_members(walk, cursor, at, &walk->schema->root, 1, row);
}
