#include "dotnet/compiler.h"

#include "base/lookup.h"
#include "base/memory.h"
#include "dotnet/question.h"

typedef struct FileList {
    size_t count;
    DotnetFile *files;
} FileList;

struct DotnetCompiler {
    Arena *arena;
    Sources sources;
    size_t count;
    Asked *added; /* by id */
    Digest *digests;
    Lookup by_digest;
    FileList code_behind_assemblies, resources;
};

DotnetCompiler *dotnet_compiler(const DotnetOptions *options, Arena *arena) {
    return arena_copy(arena, &(DotnetCompiler){arena, {arena, *options}}, sizeof(DotnetCompiler));
}

/* The words of compiler/TypeFacts.cs. */
static TypeId type_of_kind(const char *kind) {
    static const char *const words[TYPE_COUNT] = {
        [TYPE_BYTES] = "bytes",      [TYPE_ARRAY] = "array", [TYPE_MAP] = "map",
        [TYPE_CLR_ARRAY] = "[]",     [TYPE_PAIR] = "pair",   [TYPE_SEQUENCE] = "sequence",
        [TYPE_TIMESPAN] = "TimeSpan"};
    for (TypeId id = TYPE_BOOL; id < TYPE_COUNT; id++) {
        const char *word = id <= TYPE_STRING ? type_table[id].system_name : words[id];
        if (word && strcmp(word, kind) == 0) return id;
    }
    return TYPE_NONE;
}

static void take_type(const char **cursor, Arena *arena, DotnetType *type) {
    const char *name = take_text(cursor);
    type->name = *name ? name : NULL;
    type->shown = take_text(cursor);
    type->id = type_of_kind(take_text(cursor));
    type->nullable = take_number(cursor);
    type->is_user_defined = take_number(cursor);
    type->operator_class = take_text(cursor);
    type->settings = take_text(cursor);
    type->part_count = take_number(cursor);
    type->parts = ARENA_NEW(arena, DotnetType, type->part_count);
    for (size_t i = 0; i < type->part_count; i++) take_type(cursor, arena, &type->parts[i]);
}

static Status ask_type(DotnetCompiler *compiler, Asked asked, DotnetType *type) {
    Bytes answer;
    *type = (DotnetType){UNKNOWN_TYPE,         UNKNOWN_TYPE,  .nullable = true, .is_user_defined = true,
                         .operator_class = "", .settings = ""};
    if (compiler->sources.options.is_blind) return STATUS_OK;
    TRY(ask(&compiler->sources, &asked, 1, &answer, &(Digest){0}));
    take_type(&answer.at, compiler->arena, type);
    return STATUS_OK;
}

Status dotnet_type_of(DotnetCompiler *compiler, const DotnetSnippet *snippet, DotnetType *type) {
    return ask_type(compiler, (Asked){"type", *snippet}, type);
}

Status dotnet_type_named(DotnetCompiler *compiler, const DotnetScope *scope, const char *written,
                         SourcePos pos, DotnetType *type) {
    return ask_type(compiler, (Asked){"name", {*scope, pos, .expression = written}}, type);
}

static const char *keep_text(Arena *arena, const char *text) {
    return text ? arena_string(arena, text) : NULL;
}

static DotnetSnippet keep_snippet(Arena *arena, DotnetSnippet snippet) {
    DotnetScope *scope = &snippet.scope;
    const char **usings = ARENA_NEW(arena, const char *, scope->using_count);
    for (size_t i = 0; i < scope->using_count; i++) usings[i] = keep_text(arena, scope->usings[i]);
    scope->usings = usings;
    scope->assemblies = arena_copy(arena, scope->assemblies, scope->assembly_count * sizeof(DotnetFile));
    DotnetParam *params = ARENA_NEW(arena, DotnetParam, snippet.param_count);
    for (size_t i = 0; i < snippet.param_count; i++)
        params[i] =
            (DotnetParam){keep_text(arena, snippet.params[i].name), keep_text(arena, snippet.params[i].type)};
    snippet.params = params;
    snippet.members = keep_text(arena, snippet.members);
    snippet.expression = keep_text(arena, snippet.expression);
    snippet.result = keep_text(arena, snippet.result);
    return snippet;
}

static uint32_t add(DotnetCompiler *compiler, const char *kind, const DotnetSnippet *snippet) {
    Digest digest = asked_digest(&(Asked){kind, *snippet});
    uint64_t hash = lookup_hash_text(digest.text);
    FOR_EACH_CANDIDATE(id, &compiler->by_digest, hash) {
        if (strcmp(compiler->digests[id].text, digest.text) == 0) return id;
    }
    for (size_t i = 0; i < snippet->scope.assembly_count && snippet->scope.sees_code_behind; i++)
        dotnet_add_assembly(compiler, snippet->scope.assemblies[i]);
    size_t digest_count = compiler->count;
    lookup_add(compiler->arena, &compiler->by_digest, hash);
    ARENA_PUSH(compiler->arena, compiler->digests, digest_count, digest);
    ARENA_PUSH(compiler->arena, compiler->added, compiler->count,
               (Asked){kind, keep_snippet(compiler->arena, *snippet)});
    return compiler->count - 1;
}

uint32_t dotnet_add_function(DotnetCompiler *compiler, const DotnetSnippet *snippet) {
    return add(compiler, "function", snippet);
}

uint32_t dotnet_add_factory(DotnetCompiler *compiler, const DotnetSnippet *snippet) {
    return add(compiler, "factory", snippet);
}

static const DotnetFile *find_file(const FileList *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->files[i].name, name) == 0) return &list->files[i];
    return NULL;
}

void dotnet_add_assembly(DotnetCompiler *compiler, DotnetFile file) {
    FileList *list = &compiler->code_behind_assemblies;
    if (!find_file(list, file.name)) ARENA_PUSH(compiler->arena, list->files, list->count, file);
}

void dotnet_add_resource(DotnetCompiler *compiler, DotnetFile file) {
    ARENA_PUSH(compiler->arena, compiler->resources.files, compiler->resources.count, file);
}

/* Adds it to the files of the working folder, with its bytes, and to the hash of the program. */
static Status deploy(DotnetCompiler *compiler, DotnetFile file, FileList *folder, uint64_t *hash) {
    ReadFile *read;
    TRY(sources_read(&compiler->sources, file, &read));
    const DotnetFile *other = find_file(folder, file.name);
    if (other &&
        (other->size != read->content.size || memcmp(other->bytes, read->content.at, other->size) != 0))
        return status_hint(compile_error(0, "two different files are named '%s'", file.name),
                           "assemblies, resources and the files of --reference all go into one folder");
    if (other) return STATUS_OK;
    ARENA_PUSH(compiler->arena, folder->files, folder->count,
               (DotnetFile){file.name, NULL, read->content.at, read->content.size});
    uint64_t facts[] = {*hash, lookup_hash_text(file.name), lookup_hash_text(read->digest.text)};
    *hash = lookup_hash(facts, sizeof facts);
    return STATUS_OK;
}

static Status deploy_user_files(DotnetCompiler *compiler, FileList *folder, uint64_t *hash) {
    const DotnetOptions *options = &compiler->sources.options;
    for (size_t i = 0; i < options->reference_count; i++)
        TRY(deploy(compiler, reference_file(options->references[i]), folder, hash));
    for (size_t i = 0; i < compiler->resources.count; i++)
        TRY(deploy(compiler, compiler->resources.files[i], folder, hash));
    for (size_t id = 0; id < compiler->count; id++) {
        const DotnetScope *scope = &compiler->added[id].snippet.scope;
        for (size_t i = 0; i < scope->assembly_count; i++)
            TRY(deploy(compiler, scope->assemblies[i], folder, hash));
    }
    return STATUS_OK;
}

/* As dotnet_load reads it. A file of the user's takes the place of the SDK's Newtonsoft.Json. */
static Status lay_out(DotnetCompiler *compiler, bool diagnostics, const FileList *folder, Bytes compiled,
                      Buffer *out) {
    put_number(out, compiler->sources.options.debug);
    put_number(out, compiler->sources.has_cultures);
    put_number(out, diagnostics);
    put_number(out, compiler->count);
    for (size_t i = 0; i < folder->count; i++) {
        TRY(memory_ask(out->size + folder->files[i].size, "the files of user code"));
        put_text(out, folder->files[i].name);
        put_bytes(out, (Bytes){folder->files[i].bytes, folder->files[i].size});
    }
    for (const char *cursor = compiled.at; cursor < compiled.at + compiled.size;) {
        const char *name = take_text(&cursor);
        Bytes content = take_bytes(&cursor);
        if (find_file(folder, name)) continue;
        put_text(out, name);
        put_bytes(out, content);
    }
    put_text(out, "");
    return memory_ask(out->size, "the files of user code");
}

Status dotnet_finish(DotnetCompiler *compiler, bool diagnostics, DotnetProgram *program) {
    *program = (DotnetProgram){0};
    if (compiler->count == 0 || compiler->sources.options.is_blind) return STATUS_OK;
    /* The code-behind is one assembly, so all that see it are compiled together. */
    for (size_t id = 0; id < compiler->count; id++) {
        DotnetScope *scope = &compiler->added[id].snippet.scope;
        if (!scope->sees_code_behind) continue;
        scope->assembly_count = compiler->code_behind_assemblies.count;
        scope->assemblies = compiler->code_behind_assemblies.files;
    }
    Bytes compiled;
    Digest key;
    TRY(ask(&compiler->sources, compiler->added, compiler->count, &compiled, &key));
    FileList folder = {0};
    Buffer out = {0};
    uint64_t hash = lookup_hash_text(key.text);
    Status status = deploy_user_files(compiler, &folder, &hash);
    if (!status.error) status = lay_out(compiler, diagnostics, &folder, compiled, &out);
    if (!status.error)
        *program = (DotnetProgram){arena_copy(compiler->arena, out.bytes, out.size), out.size, hash};
    buffer_free(&out);
    return status_as(status, ERROR_COMPILE);
}
