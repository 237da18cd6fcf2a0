#include "plan/notes.h"

#include <stdlib.h>

typedef struct NoteHeader {
    uint32_t step, piece;
    uint64_t size;
} NoteHeader;

void notes_add(Buffer *notes, uint32_t step, uint32_t piece, const void *bytes, size_t size) {
    buffer_append(notes, &(NoteHeader){step, piece, size}, sizeof(NoteHeader));
    buffer_append(notes, bytes, size);
    buffer_append(notes, (char[8]){0}, round_up(size, 8) - size);
}

static int compare_notes(const void *left, const void *right) {
    const Note *a = left, *b = right;
    if (a->step != b->step) return a->step < b->step ? -1 : 1;
    if (a->piece != b->piece) return a->piece < b->piece ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

NoteList notes_sort(const Buffer *gathered, Arena *arena) {
    Note *notes = NULL;
    size_t count = 0;
    for (size_t at = 0; at < gathered->size;) {
        NoteHeader header;
        memcpy(&header, gathered->bytes + at, sizeof header);
        at += sizeof header;
        ARENA_PUSH(arena, notes, count, (Note){header.step, header.piece, gathered->bytes + at, header.size});
        at += round_up(header.size, 8);
    }
    if (count > 0) qsort(notes, count, sizeof *notes, compare_notes);
    return (NoteList){notes, count};
}

static size_t count_before(NoteList all, uint64_t step) {
    size_t low = 0;
    for (size_t high = all.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (all.notes[middle].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

NoteList notes_of_step(NoteList all, uint32_t step) {
    size_t first = count_before(all, step), end = count_before(all, (uint64_t)step + 1);
    return first < end ? (NoteList){all.notes + first, end - first} : (NoteList){0};
}
