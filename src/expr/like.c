/* LIKE. A pattern is read into pieces, once for each batch if it is constant. Matching goes back only to the
 * last `%`, so it is never worse than the text's length times the pattern's. */
#include "expr/sql_kernel.h"
#include "expr/text.h"

typedef enum PieceKind { PIECE_ANY_RUN, PIECE_LITERAL, PIECE_IN_SET, PIECE_NOT_IN_SET } PieceKind;

/* A literal is bytes of Pattern.data, and a set is Ranges there. `_` is "not in the empty set". */
typedef struct Piece {
    PieceKind kind;
    uint32_t offset, size;
} Piece;

typedef struct Range {
    int32_t first, last;
} Range;

typedef struct Pattern {
    Buffer pieces, data;
} Pattern;

typedef struct Reader {
    const char *at, *end;
    int32_t escape; /* or -1 */
} Reader;

/* What reading gives in place of a code point. */
enum { READ_END = -1, READ_DANGLING_ESCAPE = -2 };

static int32_t read_point(Reader *reader, bool *escaped) {
    *escaped = false;
    if (reader->at == reader->end) return READ_END;
    int32_t point = point_read(&reader->at, reader->end);
    if (point != reader->escape) return point;
    *escaped = true;
    return reader->at == reader->end ? READ_DANGLING_ESCAPE : point_read(&reader->at, reader->end);
}

/* The piece to which data is now added. Runs of literals, and of `%`, are one piece. */
static Piece *open_piece(Pattern *pattern, PieceKind kind) {
    Buffer *pieces = &pattern->pieces;
    Piece *last = pieces->size ? (Piece *)(pieces->bytes + pieces->size) - 1 : NULL;
    if (last && last->kind == kind && kind <= PIECE_LITERAL) return last;
    buffer_append(pieces, &(Piece){kind, pattern->data.size, 0}, sizeof(Piece));
    return (Piece *)(pieces->bytes + pieces->size) - 1;
}

/* After `[`. Returns whether the set is closed. */
static bool read_set(Reader *reader, Pattern *pattern) {
    bool negated = reader->at < reader->end && *reader->at == '^' && reader->escape != '^', escaped;
    reader->at += negated;
    Piece *set = open_piece(pattern, negated ? PIECE_NOT_IN_SET : PIECE_IN_SET);
    for (int32_t point; (point = read_point(reader, &escaped)) >= 0;) {
        if (point == ']' && !escaped) return true;
        Range range = {point, point};
        Reader ahead = *reader;
        if (read_point(&ahead, &escaped) == '-' && !escaped) {
            int32_t last = read_point(&ahead, &escaped);
            if (last >= 0 && (last != ']' || escaped)) {
                range.last = last;
                *reader = ahead;
            }
        }
        buffer_append(&pattern->data, &range, sizeof range);
        set->size += sizeof range;
    }
    return false;
}

static Status read_pattern(const Call *call, size_t i, Pattern *pattern) {
    const Str *s = arg_str(call, 1, i);
    Reader reader = {str_bytes(s), str_bytes(s) + str_length(s), (int32_t)arg_or(call, 2, i, -1)};
    pattern->pieces.size = pattern->data.size = 0;
    buffer_reserve(&pattern->data, 0);
    bool escaped, is_sql = call->builtin->datum;
    for (int32_t point; (point = read_point(&reader, &escaped)) != READ_END;) {
        if (point == READ_DANGLING_ESCAPE)
            return run_error("the LIKE pattern %s ends in its escape character", arg_shown(call, 1, i).text);
        bool is_special = point == '%' || point == '_' || (point == '[' && !is_sql);
        if (is_sql && escaped && !is_special && point != reader.escape)
            return run_error("the LIKE pattern %s may escape only %%, _ and the escape character",
                             arg_shown(call, 1, i).text);
        if (escaped || !is_special) {
            Piece *literal = open_piece(pattern, PIECE_LITERAL);
            point_append(point, &pattern->data);
            literal->size = pattern->data.size - literal->offset;
        } else if (point != '[') {
            open_piece(pattern, point == '%' ? PIECE_ANY_RUN : PIECE_NOT_IN_SET);
        } else if (!read_set(&reader, pattern)) {
            return status_hint(run_error("the LIKE pattern %s has a [ with no ]", arg_shown(call, 1, i).text),
                               "write [[] to match a bracket");
        }
    }
    return STATUS_OK;
}

/* Where the text goes on after the piece, or NULL. */
static const char *match_piece(const Piece *piece, const char *data, const char *at, const char *end) {
    data += piece->offset;
    if (at == end) return NULL;
    if (piece->kind == PIECE_LITERAL) {
        bool same = (size_t)(end - at) >= piece->size && text_same(at, data, piece->size);
        return same ? at + piece->size : NULL;
    }
    int32_t point = point_read(&at, end);
    bool found = false;
    for (size_t offset = 0; offset < piece->size; offset += sizeof(Range)) {
        Range range;
        memcpy(&range, data + offset, sizeof range);
        found |= point >= range.first && point <= range.last;
    }
    return found == (piece->kind == PIECE_IN_SET) ? at : NULL;
}

/* The first place from `at` on where the piece after a `%` might match, or NULL. */
static const char *next_try(const Piece *piece, bool is_last, const char *data, const char *at,
                            const char *end) {
    if (piece->kind != PIECE_LITERAL) return at < end ? at : NULL;
    if (is_last) return (size_t)(end - at) >= piece->size ? end - piece->size : NULL;
    return text_find(at, end - at, data + piece->offset, piece->size);
}

static bool matches(const Pattern *pattern, const char *at, const char *end) {
    const Piece *pieces = (const Piece *)pattern->pieces.bytes;
    const char *data = pattern->data.bytes, *tried = NULL; /* where the last `%` was taken to end */
    size_t count = pattern->pieces.size / sizeof(Piece), p = 0, after_run = 0;
    for (;;) {
        while (at && p < count && pieces[p].kind != PIECE_ANY_RUN)
            at = match_piece(&pieces[p++], data, at, end);
        if (at && p == count && at == end) return true;
        if (at && p < count) {
            after_run = p + 1;
            if (after_run == count) return true;
            tried = at;
        } else if (tried) {
            point_read(&tried, end);
        } else {
            return false;
        }
        p = after_run;
        at = tried = next_try(&pieces[p], p + 1 == count, data, tried, end);
        if (!at) return false;
    }
}

static Status match_rows(const Call *call, Pattern *pattern, Vector *out) {
    bool constant = call->args[1].constant && (call->arg_count < 3 || call->args[2].constant), read = false;
    for (size_t i = 0; i < call->rows; i++) {
        if (call->skipped && call->skipped[i]) continue;
        if (!read) TRY(read_pattern(call, i, pattern));
        read = constant;
        const Str *s = arg_str(call, 0, i);
        out->u64[i] = matches(pattern, str_bytes(s), str_bytes(s) + str_length(s));
    }
    return STATUS_OK;
}

/* `datum` is whether the pattern is Spark's, which has no sets. */
static Status like(const Call *call, Vector *out) {
    Pattern pattern = {0};
    Status status = match_rows(call, &pattern, out);
    buffer_free(&pattern.pieces);
    buffer_free(&pattern.data);
    return status;
}

/* clang-format off */
const Builtin like_builtins[] = {
    {"like", OPERATOR, TYPE_BOOL, {TYPE_STRING, TYPE_STRING, TYPE_CHAR}, like, NULL_GIVES_FALSE,
     .optional = 1},
    SQL_FAILING("like", like, .datum = true),
    SQL_FUNCTION("like", like, .datum = true),
    {0},
};
/* clang-format on */
