#include "plan/sampling.h"

#include "column/block.h"
#include "expr/evaluate.h"
#include "formats/reader.h"
#include "partition/decompress.h"
#include "plan/planning.h"
#include "plan/rewrite_internal.h"

enum { STRETCHES = 16, MOST_SAMPLED_FILES = STRETCHES / 2 };
#define STRETCH_BYTES (32 * KIB)

/* What has been seen of the EXTRACT, or of one of its filters. */
typedef struct Tally {
    const Rel *rel;
    const Expr *test; /* the conjuncts that can be tried on a sample, or NULL */
    bool has_untried;
    double rows, text_bytes;
    struct Tally *next;
} Tally;

typedef struct Sampler {
    const ExtractRel *extract;
    const Usage *usages;
    Tally *tallies; /* the EXTRACT's own comes first */
    Reader *reader;
    double bytes; /* of the stretches */
    Arena *scratch;
} Sampler;

static bool is_from_path(const Expr *node, const void *extract) {
    return node->kind == EXPR_COLUMN && ((const ExtractRel *)extract)->path_values[node->column] >= 0;
}

static void choose_test(Tally *tally, const ExtractRel *extract, Arena *arena) {
    ExprList tests = {0};
    add_conjuncts(arena, tally->rel->predicate, &tests);
    size_t kept = 0;
    for (size_t i = 0; i < tests.count; i++) {
        Expr *test = is_safe(tests.items[i]) ? tests.items[i] : safe_but_for_null(arena, tests.items[i]);
        if (test && !any_node(test, is_from_path, extract)) tests.items[kept++] = test;
    }
    tally->has_untried = kept < tests.count;
    if (kept > 0) tally->test = join_tests(arena, EXPR_AND, (ExprList){kept, tests.items});
}

static Status count_rows(Sampler *self, const Batch *fields) {
    Batch batch = batch_new(fields->rows, self->tallies->rel->column_count, self->scratch);
    for (size_t c = 0, f = 0; c < batch.column_count; c++)
        if (self->extract->path_values[c] < 0) batch.columns[c] = fields->columns[f++];
    for (Tally *tally = self->tallies; tally; tally = tally->next) {
        Selection kept = batch_all_rows(&batch);
        if (tally->test) TRY(expr_select(tally->test, &batch, self->scratch, &kept));
        Batch wanted = batch_keep(&batch, self->usages[tally->rel->id].columns, self->scratch);
        tally->rows += (double)kept.count;
        tally->text_bytes +=
            (double)(batch_text_bytes(&wanted, 0, batch.rows) * kept.count) / (double)batch.rows;
    }
    return STATUS_OK;
}

static Status read_stretch(Sampler *self, const InputFile *file, Extent extent) {
    if (extent.weight > STRETCH_BYTES)
        extent = (Extent){extent.begin, extent.begin + STRETCH_BYTES, STRETCH_BYTES};
    self->bytes += (double)extent.weight;
    TRY(self->reader->type->start(self->reader, file, extent));
    for (Batch fields;; arena_reset(self->scratch)) {
        TRY(self->reader->type->next(self->reader, self->scratch, &fields));
        if (fields.rows == 0) return STATUS_OK;
        TRY(count_rows(self, &fields));
    }
}

/* A large file that cannot be cut could only be read whole. */
static bool sample_file(Sampler *self, const InputFile *file, size_t stretches, Arena *arena) {
    if (file->size == 0) return true;
    if (compression_of(file->path.host)) return false;
    ExtentList list = {arena};
    Cutting cutting = {.size = MAX(STRETCH_BYTES, divide_up(file->size, stretches))};
    Status status = self->reader->type->cut(self->reader, file, cutting, &list);
    if (list.count == 1 && file->size > STRETCH_BYTES) list.count = 0;
    for (size_t i = 0; i < list.count && !status.error; i++)
        status = read_stretch(self, file, list.extents[i]);
    status_free(status);
    return !status.error && list.count > 0;
}

static ReadSpec read_spec(const Rel *rel, const Type *wanted, Arena *arena) {
    const ExtractRel *extract = &rel->extract;
    FileColumn *columns = ARENA_NEW(arena, FileColumn, rel->column_count);
    size_t count = 0;
    for (size_t c = 0; c < rel->column_count; c++)
        if (extract->path_values[c] < 0)
            columns[count++] =
                (FileColumn){rel->columns[c].name, rel->columns[c].type, wanted[c].id != TYPE_NONE,
                             extract->guesses ? extract->guesses[c] : GUESS_NONE};
    return (ReadSpec){&extract->format, count, columns, extract->projection_count, extract->projection};
}

static bool sample_files(Sampler *self, Arena *arena) {
    const Rel *rel = self->tallies->rel;
    ReadSpec spec = read_spec(rel, self->usages[rel->id].columns, arena);
    self->reader = reader_new(&spec);
    size_t all = self->extract->file_count, count = MIN(all, MOST_SAMPLED_FILES), done = 0;
    while (done < count &&
           sample_file(self, &self->extract->files[done * all / count], STRETCHES / count, arena))
        done++;
    reader_free(self->reader);
    return done == count && self->tallies->rows > 0;
}

/* A filter that keeps no row of the sample may still keep some. */
static Size whole_size(const Sampler *self, const Tally *tally) {
    double scale = (double)extract_bytes(self->tallies->rel) / self->bytes;
    if (tally->has_untried) scale *= GUESSED_FILTER_SHARE;
    double rows = MAX(tally->rows, 0.5), bytes = tally->text_bytes;
    for (size_t c = 0; c < tally->rel->column_count; c++)
        if (self->usages[tally->rel->id].columns[c].id != TYPE_NONE) bytes += GUESSED_FIELD_BYTES * rows;
    return (Size){scale * rows, scale * bytes};
}

static void sample_extract(Tally *tallies, const Usage *usages, Arena *arena, Size *sizes) {
    Arena scratch = {0};
    Sampler self = {&tallies->rel->extract, usages, tallies, .scratch = &scratch};
    for (Tally *filter = tallies->next; filter; filter = filter->next)
        choose_test(filter, self.extract, arena);
    if (sample_files(&self, arena))
        for (const Tally *tally = tallies; tally; tally = tally->next)
            sizes[tally->rel->id] = whole_size(&self, tally);
    arena_free(&scratch);
}

static bool can_be_sampled(const Rel *rel) {
    const FileFormat *format = &rel->extract.format;
    return rel->kind == REL_EXTRACT &&
           (format->kind == FORMAT_TEXT || (format->kind == FORMAT_JSON && !format->is_flow));
}

void sample_inputs(LogicalPlan *plan, Arena *arena) {
    Arena own = {0};
    Size *sizes = ARENA_NEW(arena, Size, plan->rel_count);
    const Usage *usages = usage_find(plan, &own);
    bool *leads_to_join = ARENA_NEW(&own, bool, plan->rel_count);
    Tally *tallies = ARENA_NEW(&own, Tally, plan->rel_count);
    for (size_t i = plan->rel_count; i-- > 0;) {
        const Rel *rel = tallies[i].rel = plan->rels[i];
        if (!usage_is_live(usages, rel) || !(leads_to_join[i] || rel->kind == REL_JOIN)) continue;
        for (size_t input = 0; input < rel->input_count; input++)
            leads_to_join[rel->inputs[input]->id] = true;
        if (rel->kind == REL_FILTER && can_be_sampled(rel->inputs[0])) {
            Tally *extract = &tallies[rel->inputs[0]->id];
            tallies[i].next = extract->next;
            extract->next = &tallies[i];
        }
        if (can_be_sampled(rel)) sample_extract(&tallies[i], usages, &own, sizes);
    }
    plan->sampled = sizes;
    arena_free(&own);
}
