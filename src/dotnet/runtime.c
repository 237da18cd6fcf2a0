#include "dotnet/runtime.h"

#include <unistd.h>

#include "base/memory.h"
#include "column/map.h"
#include "dotnet/host.h"
#include "dotnet/work_folder.h"
#include "expr/user_call.h"

/* Engine in runtime/Native.cs. */
typedef struct EngineCalls {
    Status (*new_error)(const char *message, const char *hint);
    Status (*grow_arena)(Arena *arena, size_t size);
    Status (*pack_array)(const Vector *items, size_t first, size_t count, Arena *arena, Str *array);
    Status (*pack_map)(const Vector *keys, const Vector *values, size_t count, Arena *arena, Str *map);
    Status (*pack_row)(const Vector *columns, size_t count, size_t row, Arena *arena, Str *array);
} EngineCalls;

_Static_assert(TYPE_DECIMAL == 14 && TYPE_MAP == 19 && sizeof(Vector) == 24,
               "runtime/Native.cs mirrors these");

static UserCaller *call_function;

static Status new_error(const char *message, const char *hint) {
    return status_hint(run_error("%s", message), "%s", hint);
}

static Status grow_arena(Arena *arena, size_t size) {
    TRY(memory_ask(size, "the values of user code"));
    arena_grow(arena, size);
    return STATUS_OK;
}

static Status pack_map(const Vector *keys, const Vector *values, size_t count, Arena *arena, Str *map) {
    if (memchr(keys->nulls, 1, count)) return run_error("a key of a SQL.MAP cannot be null");
    Arena scratch = {0};
    Status status = map_pack(keys, values, 0, count, &scratch, arena, map);
    arena_free(&scratch);
    return status;
}

static Status call(uint32_t function, const Vector *args, size_t rows, Vector *out, Arena *text) {
    dotnet_enter();
    Status status = call_function(function, args, rows, out, text);
    dotnet_leave();
    return status;
}

Status dotnet_entry(const char *class_name, const char *method, void **function) {
    return host_method("Usql.Runtime", class_name, method, function);
}

/* The engine does without what .NET's heap may take. */
static void share_memory(void) {
    static bool has_shared;
    if (!has_shared) memory_set_limit(memory_limit() - host_heap_share(memory_limit()));
    has_shared = true;
}

static Status await_debugger(void) {
    void (*await)(void);
    TRY(dotnet_entry("Usql.Program", "AwaitDebugger", (void **)&await));
    fprintf(stderr, "usql-mpi: waiting for a .NET debugger to attach to process %ld\n", (long)getpid());
    await();
    return STATUS_OK;
}

Status dotnet_load(const char *program, const char *temp_dir, bool is_first_rank) {
    static const EngineCalls engine = {new_error, grow_arena, array_pack, pack_map, array_pack_row};
    dotnet_unload();
    bool debug = take_number(&program), has_cultures = take_number(&program),
         diagnostics = take_number(&program);
    size_t function_count = take_number(&program);
    const Installation *installation;
    const char *folder;
    work_folder_watch_crashes();
    TRY(host_start(debug, has_cultures, &installation));
    share_memory();
    TRY(work_folder_make(temp_dir, &folder));
    for (const char *name; *(name = take_text(&program));) TRY(work_folder_add(name, take_bytes(&program)));

    Status (*load)(const EngineCalls *engine, const char *folder, int function_count, int diagnostics);
    TRY(dotnet_entry("Usql.Program", "Load", (void **)&load));
    TRY(dotnet_entry("Usql.Program", "Call", (void **)&call_function));
    TRY(load(&engine, folder, (int)function_count, diagnostics));
    user_calls_connect(call);
    return debug && is_first_rank ? await_debugger() : STATUS_OK;
}

void dotnet_unload(void) {
    user_calls_connect(NULL);
    work_folder_remove();
}
