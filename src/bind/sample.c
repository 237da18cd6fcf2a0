/* SAMPLE. */
#include "bind/lowering.h"
#include "bind/typing_internal.h"

typedef struct Sampling {
    Formula formula;
    const Sample *sample;
    const Scope *scope;
    Expr **keys;
    Rel *rel;
    Expr *is_kept, *weight; /* over `rel` */
} Sampling;

static Status take_any_rows(Sampling *sampling) {
    Formula *f = &sampling->formula;
    uint64_t count;
    TRY(bind_count(f->binder, sampling->sample->rows, "the size of a sample", 0, &count));
    sampling->is_kept = count ? NULL : formula_bool(f, false);
    if (!count) return STATUS_OK;
    sampling->rel = add_rel_over(f->binder, REL_SORT, f->pos, sampling->rel);
    sampling->rel->sort = (SortRel){.fetch = count};
    return STATUS_OK;
}

/* The first rows of each key are kept whatever was drawn for them. */
static Status keep_first_rows(Sampling *sampling) {
    Formula *f = &sampling->formula;
    Binder *binder = f->binder;
    Windows *windows = windows_start(binder, sampling->scope);
    Window *window;
    uint64_t count;
    TRY(bind_count(binder, sampling->sample->rows, "the number of rows for each key", 1, &count));
    TRY(windows_find(binder, windows,
                     &(WindowKeys){.key_count = sampling->sample->keys.count, .keys = sampling->keys}, f->pos,
                     &window));
    WindowFunction numbering = {WINDOW_ROW_NUMBER, {.pos = f->pos}, -FRAME_UNBOUNDED, FRAME_UNBOUNDED};
    Expr *is_early = formula_binary(f, window_add(binder, window, numbering, NULL), BINARY_LESS_EQUAL,
                                    formula_long(f, (int64_t)count));
    sampling->rel = windows_finish(binder, windows, f->pos);
    sampling->is_kept = formula_binary(f, is_early, BINARY_OR, sampling->is_kept);
    sampling->weight = formula_choose(f, is_early, formula_double(f, 1), sampling->weight);
    return STATUS_OK;
}

static Status draw_rows(Sampling *sampling) {
    Formula *f = &sampling->formula;
    Typing *typing = &f->binder->typing;
    const Sample *sample = sampling->sample;
    size_t count = sample->keys.count;
    sampling->keys = ARENA_NEW(f->binder->arena, Expr *, count);
    for (size_t i = 0; i < count; i++)
        TRY(bind_key(f->binder, sampling->scope, sample->keys.items[i], "SAMPLE", &sampling->keys[i]));
    double share;
    TRY(bind_share(f->binder, sample->share, "the share of a sample", &share));
    bool by_key = sample->kind == SAMPLE_UNIVERSE;
    for (size_t i = 0; by_key && i < count; i++)
        sampling->keys[i] = typing_key_form(typing, sampling->keys[i]);
    Expr *drawn = typing_call(typing, f->pos, by_key ? "key_share" : "random", type_of(TYPE_DOUBLE),
                              sampling->keys, by_key ? count : 0);
    sampling->is_kept = formula_binary(f, drawn, BINARY_LESS, formula_double(f, share));
    sampling->weight = formula_double(f, share > 0 ? 1 / share : 0);
    return sample->kind == SAMPLE_DISTINCT ? keep_first_rows(sampling) : STATUS_OK;
}

Status bind_sample(Binder *binder, const Scope *scope, const Sample *sample, Rel **rel) {
    Sampling sampling = {{binder, sample->pos}, sample, scope, .rel = scope->rel};
    Status status = sample->kind == SAMPLE_ANY ? take_any_rows(&sampling) : draw_rows(&sampling);
    TRY(status_first(status, sampling.formula.status));
    Items results = {0};
    TRY(add_other_columns(binder, scope, NULL, sample->pos, &results));
    if (sample->weight.text) TRY(add_result(binder, &results, sample->weight, sampling.weight));
    *rel = sampling.is_kept ? add_filter(binder, sampling.rel, sampling.is_kept) : sampling.rel;
    *rel = add_projection(binder, sample->pos, *rel, &results);
    return STATUS_OK;
}
