#include "operators/ranks.h"

void ranks_fill(WindowKind kind, const uint64_t *ties, size_t count, RankEdges edges, uint64_t *out) {
    const uint64_t first = edges.rows_before + 1;
    switch (kind) {
    case WINDOW_RANK:
        for (size_t i = 0; i < count; i++) out[i] = edges.rank = ties[i] ? edges.rank : first + i;
        break;
    case WINDOW_DENSE_RANK:
        for (size_t i = 0; i < count; i++) out[i] = edges.dense_rank += !ties[i];
        break;
    case WINDOW_LAST_PEER:
        for (size_t i = count; i-- > 0;) {
            out[i] = edges.last_peer;
            edges.last_peer = ties[i] ? edges.last_peer : first + i - 1;
        }
        break;
    default:
        for (size_t i = 0; i < count; i++) out[i] = first + i;
    }
}

uint64_t *find_ties(const Str *keys, size_t count, LastKey *last, Arena *arena) {
    uint64_t *ties = ARENA_ARRAY(arena, uint64_t, count);
    Str before = str_view(last->bytes.bytes, last->bytes.size);
    ties[0] = last->exists && str_equal(&before, &keys[0]);
    for (size_t i = 1; i < count; i++) ties[i] = str_equal(&keys[i - 1], &keys[i]);
    last->bytes.size = 0;
    buffer_append(&last->bytes, str_bytes(&keys[count - 1]), str_length(&keys[count - 1]));
    last->exists = true;
    return ties;
}
