#include "lsp/draft.h"

struct DraftCopy {
    uint32_t start, origin, length;
};

void draft_copy_bytes(Draft *draft, uint32_t start, uint32_t end) {
    const Lexer *lexer = &draft->words->lexer;
    ARENA_PUSH(lexer->arena, draft->copies, draft->copy_count,
               (struct DraftCopy){draft->text.size, start, end - start});
    buffer_append(&draft->text, lexer->script->text + start, end - start);
    *buffer_reserve(&draft->text, 1) = '\0';
}

void draft_copy(Draft *draft, Span span) {
    const Word *items = draft->words->items;
    if (span.first < span.end) draft_copy_bytes(draft, items[span.first].start, items[span.end - 1].end);
    draft_add(draft, "");
}

void draft_add(Draft *draft, const char *text) {
    buffer_append(&draft->text, text, strlen(text));
    buffer_append(&draft->text, " ", 1);
    *buffer_reserve(&draft->text, 1) = '\0';
}

void draft_cut(Draft *draft, size_t size) {
    draft->text.size = size;
    *buffer_reserve(&draft->text, 1) = '\0';
    for (size_t i = draft->copy_count; i-- > 0 && draft->copies[i].start >= size;)
        draft->copies[i].length = 0;
}

bool draft_parses(const Draft *draft, const char *before, size_t start, const char *after) {
    Arena arena = {0};
    Script script = {"", arena_printf(&arena, "%s %s %s", before, draft->text.bytes + start, after)};
    script.length = strlen(script.text);
    Tree tree;
    Status status = (draft->words->lexer.is_sql ? parse_flow_script : parse_script)(&script, &arena, &tree);
    bool parses = !status.error;
    status_free(status);
    arena_free(&arena);
    return parses;
}

SourcePos draft_origin(const Draft *draft, SourcePos pos) {
    for (size_t i = 0; i < draft->copy_count; i++) {
        const struct DraftCopy *copy = &draft->copies[i];
        if (pos > copy->start && pos - copy->start <= copy->length) return copy->origin + (pos - copy->start);
    }
    return 0;
}
