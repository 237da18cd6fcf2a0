#include "plan/explain.h"

#include <inttypes.h>

#include "formats/json_nested.h"
#include "plan/extract_spec.h"

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void explain_field(const Stage *stage, const ExtractStep *extract, size_t field, Buffer *out) {
    uint32_t parent =
        extract->format.is_flow ? STAGE_ITEMS(stage, uint32_t, extract->projection)[field] : JSON_TOP_LEVEL;
    if (parent != JSON_TOP_LEVEL) explain_field(stage, extract, parent, out);
    buffer_printf(out, "%s%s", parent != JSON_TOP_LEVEL ? "." : "",
                  STAGE_ITEMS(stage, char, STAGE_ITEMS(stage, StageField, extract->fields)[field].name));
}

uint64_t explain_input(const Stage *stage, const Step *step, Buffer *out) {
    uint64_t file_count = step->extract.files.count, bytes = 0;
    for (size_t f = 0; f < file_count; f++) bytes += stage_input_file(stage, step, f).size;
    if (step->extract.table.count > 0)
        buffer_printf(out, "table %s, %" PRIu64 " file%s", STAGE_ITEMS(stage, char, step->extract.table),
                      file_count, plural(file_count));
    else if (file_count == 1)
        buffer_printf(out, "%s", stage_input_file(stage, step, 0).path.shown);
    else
        buffer_printf(out, "%" PRIu64 " files", file_count);
    return bytes;
}

static void explain_extract(const Stage *stage, size_t index, Buffer *out) {
    const Step *step = stage_step(stage, index);
    buffer_printf(out, " ");
    uint64_t bytes = explain_input(stage, step, out), extents = 0;
    for (size_t p = 0; p < stage->pieces.count; p++)
        extents += STAGE_ITEMS(stage, Piece, stage->pieces)[p].source == index;
    buffer_printf(out, ": %" PRIu64 " byte%s in %" PRIu64 " %s%s; converts", bytes, plural(bytes), extents,
                  step->extract.partition_count ? "partition" : "extent", plural(extents));
    size_t converted = 0;
    for (size_t f = 0; f < step->extract.fields.count; f++) {
        const StageField *field = &STAGE_ITEMS(stage, StageField, step->extract.fields)[f];
        if (step_columns(stage, step)[field->column].id == TYPE_NONE) continue;
        buffer_printf(out, "%s ", converted++ ? "," : "");
        explain_field(stage, &step->extract, f, out);
    }
    if (converted == 0) buffer_printf(out, " no column");
}

void explain_step(const Stage *stage, size_t index, Buffer *out) {
    const Step *step = stage_step(stage, index);
    if (step->keys.count > 0 && step->kind != STEP_EXPLODE && step->kind != STEP_EXTRACT)
        buffer_printf(out, " on %" PRIu64 " key%s", step->keys.count, plural(step->keys.count));
    switch (step->kind) {
    case STEP_EXTRACT: explain_extract(stage, index, out); break;
    case STEP_READ: buffer_printf(out, " store %u", step->store); break;
    case STEP_JOIN:
        buffer_printf(out, ", built from its %s side in store %u, %s",
                      step->join.builds_left ? "left" : "right", step->store,
                      step->join.partitioned ? "by partition" : "whole");
        break;
    case STEP_SIEVE: buffer_printf(out, ", by store %u", step->store); break;
    case STEP_TOP: buffer_printf(out, " %" PRIu64, step->kept.end); break;
    case STEP_KEEP: buffer_printf(out, " in store %u", step->store); break;
    case STEP_BROADCAST: buffer_printf(out, " to store %u", step->store); break;
    case STEP_HASH_SHUFFLE:
    case STEP_RANGE_SHUFFLE:
        buffer_printf(out, " to store %u, in %u partition%s", step->store, step->partition_count,
                      plural(step->partition_count));
        break;
    case STEP_OUTPUT: buffer_printf(out, " %s", STAGE_ITEMS(stage, char, step->output.name)); break;
    default: break;
    }
}

void explain_stage(const Stage *stage, const Script *script, Buffer *out) {
    buffer_printf(out, "stage %u\n", stage->number);
    for (size_t i = 0; i < stage->steps.count; i++) {
        const Step *step = stage_step(stage, i);
        buffer_printf(out, "  %2zu  line %-4u %s", i + 1, script_locate(script, step->pos).line,
                      step_kind_name(step->kind));
        explain_step(stage, i, out);
        const uint32_t *consumers = STAGE_ITEMS(stage, uint32_t, step->consumers);
        bool feeds_next = step->consumers.count == 1 && consumers[0] == i + 1;
        for (size_t c = 0; c < step->consumers.count && !feeds_next; c++)
            buffer_printf(out, "%s%u", c ? ", " : " -> ", consumers[c] + 1);
        buffer_printf(out, "\n");
    }
}
