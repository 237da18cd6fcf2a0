/* The work of a stage: its files cut into extents, the partitions of the stores that it reads, and an owner
 * for each. */
#include "partition/dealing.h"
#include "partition/decompress.h"
#include "plan/draft.h"
#include "plan/extract_spec.h"

typedef struct WorkList {
    Work *items;
    size_t count;
} WorkList;

static Status cut_files(Reader *reader, const DraftStep *source, Cutting cutting, Arena *arena,
                        WorkList *work) {
    const ExtractRel *extract = &source->rel->extract;
    ExtentList list = {arena};
    for (; cutting.file < extract->file_count; cutting.file++)
        TRY(reader->type->cut(reader, &extract->files[cutting.file], cutting, &list));
    for (const Extent *extent = list.extents; extent < list.extents + list.count; extent++) {
        const InputFile *file = &extract->files[extent->file];
        bool can_spread = reader->type->next_text && compression_of(file->path.host) != COMPRESSION_NONE;
        Work item = {*extent, source->index, can_spread && !source->survey ? file->size : 0};
        if (can_spread) item.extent.weight = guessed_text_size(file->path.host, file->size);
        ARENA_PUSH(arena, work->items, work->count, item);
    }
    return STATUS_OK;
}

static uint64_t choose_extent_size(const Draft *draft, const PlanOptions *options) {
    uint64_t total = 0, suits_output = 0;
    for (size_t i = 0; i < draft->step_count; i++) {
        const DraftStep *step = draft->steps[i];
        if (step->step.kind == STEP_EXTRACT) total += extract_bytes(step->rel);
        if (step->step.kind == STEP_OUTPUT) suits_output = MAX(suits_output, output_piece_size(step));
    }
    return extent_size_for(total, options->rank_count, options->extent_size, suits_output);
}

static Status find_work(const Draft *draft, const void *stage, const Step *steps, Cutting cutting,
                        Arena *arena, WorkList *work) {
    for (size_t i = 0; i < draft->step_count; i++) {
        if (steps[i].kind != STEP_EXTRACT || steps[i].extract.partition_count > 0) continue;
        ExtractSpec spec;
        extract_spec_init(&spec, stage, steps, i, arena);
        Reader *reader = reader_new(&spec.read);
        Status status = cut_files(reader, draft->steps[i], cutting, arena, work);
        reader_free(reader);
        TRY(status_at(status, steps[i].pos));
    }
    return STATUS_OK;
}

static void add_partitions(const DraftStep *source, int rank_count, Arena *arena, PieceList *list) {
    const PlannedStore *store = source->read;
    uint64_t first_row = 0;
    for (size_t p = 0; p < store->partition_count; first_row += store->partition_rows[p++]) {
        if (store->skips_empty && store->partition_rows[p] == 0) continue;
        uint32_t owner = store->owners ? store->owners[p] : (uint32_t)partition_owner(p, rank_count);
        ARENA_PUSH(arena, list->pieces, list->count,
                   (Piece){source->index, owner, .partition = p, .first_row = first_row});
    }
}

Status find_pieces(const Draft *draft, const PlanOptions *options, const void *stage, const Step *steps,
                   Arena *arena, PieceList *list) {
    WorkList work = {0};
    Cutting cutting = {.size = choose_extent_size(draft, options), .exactly = draft->cuts_exactly};
    TRY(find_work(draft, stage, steps, cutting, arena, &work));
    size_t count, next = 0;
    const DealtExtent *dealt =
        deal_extents(work.items, work.count, cutting.size, options->rank_count, arena, &count);
    for (size_t i = 0; i < draft->step_count; i++) {
        for (; next < count && dealt[next].source == i; next++)
            ARENA_PUSH(arena, list->pieces, list->count,
                       (Piece){i, dealt[next].owner, dealt[next].is_spread, dealt[next].feeder,
                               .extent = dealt[next].extent});
        for (uint32_t p = 0; steps[i].kind == STEP_EXTRACT && p < steps[i].extract.partition_count; p++)
            ARENA_PUSH(arena, list->pieces, list->count,
                       (Piece){i, partition_owner(p, options->rank_count), .partition = p});
        if (steps[i].kind == STEP_VALUES) ARENA_PUSH(arena, list->pieces, list->count, (Piece){.source = i});
        if (steps[i].kind == STEP_READ) add_partitions(draft->steps[i], options->rank_count, arena, list);
    }
    return STATUS_OK;
}
