/* A libFuzzer target that compiles any text as a script of either dialect, and checks the plan or the errors
 * that come of it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bind/bind.h"
#include "bind/flow.h"
#include "column/calendar.h"
#include "plan/rewrite.h"
#include "plan/sampling.h"
#include "syntax/tree.h"

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

static char data_root[] = "/tmp/usql-fuzz-XXXXXX";

/* For the Data Accelerator dialect. The input is the data root's only file. */
static char input_path[sizeof data_root + sizeof "/in.json"];
static const char input_row[] = "{\"t\":\"2025-03-01\",\"a\":1,\"b\":0.5,\"s\":\"x\",\"kiln\":{\"id\":1,"
                                "\"heat\":2},\"xs\":[{\"a\":true}]}\n";
static const Flow flow = {
    "flow.json",     "",
    "fuzz",          .input = {"in.json", "t"},
    .sink_count = 2, .sinks = (FlowSink[]){{"out", SINK_JSON, "out.json"}, {"idle", SINK_CSV, "out.csv"}}};

static void fail(const char *condition) {
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}

static void remove_data_root(void) {
    unlink(input_path);
    rmdir(data_root);
}

/* The linker sends calls of path_resolve here. A script can compute a file:/// path, so no look at its text
 * would keep it inside the data root. */
Status real_resolve(const DataRoot *root, const char *written, Arena *arena,
                    ResolvedPath *path) __asm__("__real_path_resolve");
Status confined_resolve(const DataRoot *root, const char *written, Arena *arena,
                        ResolvedPath *path) __asm__("__wrap_path_resolve");

Status confined_resolve(const DataRoot *root, const char *written, Arena *arena, ResolvedPath *path) {
    TRY(real_resolve(root, written, arena, path));
    return path->shown != path->host ? STATUS_OK : compile_error(0, "a path of the host");
}

static void check_errors(const Script *script, const Error *error) {
    for (size_t count = 1; error; error = error->next, count++) {
        SourcePos pos = script_own_place(script, error->pos);
        REQUIRE(error->kind == ERROR_COMPILE && pos <= script->length + 1 && count <= ERROR_LIMIT);
        REQUIRE(!error->next || pos <= script_own_place(script, error->next->pos));
        Buffer excerpt = {0};
        script_excerpt(script, error->pos, &excerpt);
        buffer_free(&excerpt);
    }
}

static void check_plan(const LogicalPlan *plan) {
    for (size_t id = 0; id < plan->rel_count; id++) {
        const Rel *rel = plan->rels[id];
        REQUIRE(rel->id == id && rel->column_count > 0);
        for (size_t i = 0; i < rel->input_count; i++) REQUIRE(rel->inputs[i]->id < id);
        for (size_t i = 0; i < rel->column_count; i++) {
            REQUIRE(type_is_column(rel->columns[i].type.id));
            if (rel->kind != REL_PROJECT || rel->projections[i]->kind != EXPR_COLUMN) continue;
            const Rel *input = rel->inputs[0];
            uint32_t read = rel->projections[i]->column;
            REQUIRE(read < input->column_count && input->columns[read].type.id == rel->columns[i].type.id);
        }
    }
}

int LLVMFuzzerInitialize(const int *argc __attribute__((unused)), char ***argv __attribute__((unused))) {
    REQUIRE(mkdtemp(data_root) && atexit(remove_data_root) == 0);
    snprintf(input_path, sizeof input_path, "%s/in.json", data_root);
    FILE *input = fopen(input_path, "w");
    REQUIRE(input && fputs(input_row, input) >= 0 && fclose(input) == 0);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Arena arena = {0};
    Script script = {"fuzz.usql", arena_text(&arena, (const char *)bytes, size), size};
    LogicalPlan plan;
    BindOptions options = {{data_root}, UNIX_EPOCH_TICKS, .dialect = script_dialect(&script)};
    if (options.dialect == DIALECT_DATAX) options.flow = &flow;
    Status status = bind_script(&script, &options, &arena, &plan);
    if (status.error)
        check_errors(&script, status.error);
    else
        check_plan(&plan);
    if (!status.error) rewrite_plan(&plan, &arena);
    if (!status.error) sample_inputs(&plan, &arena);
    status_free(status);
    arena_free(&arena);
    return 0;
}
