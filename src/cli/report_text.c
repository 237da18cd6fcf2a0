#include <stdlib.h>

#include "cli/report.h"

const char *page_escape_part(Page *page, const char *text, size_t length) {
    Buffer escaped = {0};
    for (const uint8_t *at = (const uint8_t *)text; at < (const uint8_t *)text + length; at++) {
        if (*at < ' ' && *at != '\t' && *at != '\n')
            buffer_printf(&escaped, "&#%d;", 0x2400 + *at); /* Unicode's picture of it */
        else if (strchr("&<>\"'", *at))
            buffer_printf(&escaped, "&#%d;", *at);
        else
            buffer_append(&escaped, at, 1);
    }
    return buffer_take_text(&escaped, &page->arena);
}

static bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

static const char *skip_characters(const char *text, size_t count) {
    while (*text && (!starts_character(*text) || count-- > 0)) text++;
    return text;
}

const char *page_shorten(Page *page, const char *text, size_t most, bool keeps_end) {
    size_t count = 0;
    for (const char *at = text; *at; at++) count += starts_character(*at);
    if (count <= most) return text;
    if (keeps_end) return arena_printf(&page->arena, "…%s", skip_characters(text, count - most + 1));
    return arena_printf(&page->arena, "%.*s…", (int)(skip_characters(text, most - 1) - text), text);
}

static int compare_lines(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* A step that reads a store has the line of the stage that filled it. */
size_t stage_lines(Page *page, const StageRecord *stage, uint32_t **lines) {
    uint32_t *all = *lines = ARENA_NEW(&page->arena, uint32_t, stage->step_count);
    size_t count = 0, distinct = 0;
    FOR_EACH_STEP(step, stage) if (step->kind != STEP_READ) all[count++] = page_line(page, step->pos);
    qsort(all, count, sizeof *all, compare_lines);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || all[i] != all[i - 1]) all[distinct++] = all[i];
    return distinct;
}
