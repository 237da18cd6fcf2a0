#include "dotnet/question.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

#include "dotnet/cultures.h"
#include "dotnet/host.h"
#include "dotnet/whole_file.h"
#include "dotnet/work_folder.h"

/* What stands from `offset` on in a question comes from `pos` in the script. */
typedef struct Mark {
    size_t offset;
    SourcePos pos;
} Mark;

typedef struct Question {
    Buffer fields, marks;
} Question;

Status sources_read(Sources *sources, DotnetFile file, ReadFile **read) {
    for (size_t i = 0; i < sources->file_count; i++) {
        const DotnetFile *known = &(*read = sources->files[i])->file;
        bool is_same = file.path ? known->path && strcmp(known->path, file.path) == 0
                                 : !known->path && known->bytes == file.bytes && known->size == file.size;
        if (is_same) return STATUS_OK;
    }
    Bytes content = {file.bytes, file.size};
    if (file.path) TRY(read_whole_file(AT_FDCWD, file.path, sources->arena, &content));
    *read = arena_copy(sources->arena, &(ReadFile){file, content, digest_of(content)}, sizeof(ReadFile));
    ARENA_PUSH(sources->arena, sources->files, sources->file_count, *read);
    return STATUS_OK;
}

DotnetFile reference_file(const char *path) { return (DotnetFile){basename(path), path}; }

static Status digest_build(Sources *sources) {
    static const char *const names[] = {"Usql.Compiler", "Usql.Runtime", "Microsoft.Analytics.Interfaces",
                                        "Microsoft.Analytics.Types", "Microsoft.Analytics.UnitTest"};
    const char *parts;
    TRY(find_parts(&parts));
    Digest digests[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Bytes content;
        TRY(read_whole_file(AT_FDCWD, arena_printf(sources->arena, "%s/%s.dll", parts, names[i]),
                            sources->arena, &content));
        digests[i] = digest_of(content);
    }
    sources->build = digest_of((Bytes){(const char *)digests, sizeof digests});
    return STATUS_OK;
}

/* A debugger finds the file by its absolute path. */
static Status read_code_behind(Sources *sources) {
    if (!sources->options.script_path) return STATUS_OK;
    char *path = arena_printf(sources->arena, "%s.cs", sources->options.script_path), absolute[PATH_MAX];
    if (access(path, F_OK) != 0) return STATUS_OK;
    if (sources->options.debug && realpath(path, absolute)) path = arena_string(sources->arena, absolute);
    return sources_read(sources, (DotnetFile){path, path}, &sources->code_behind);
}

static Status open_sources(Sources *sources) {
    if (sources->is_open) return STATUS_OK;
    TRY(read_code_behind(sources));
    TRY(digest_build(sources));
    for (size_t i = 0; i < sources->options.reference_count; i++) {
        const char *path = sources->options.references[i], *dot = strrchr(path, '.');
        if (dot && strcasecmp(dot, ".dll") == 0)
            ARENA_PUSH(sources->arena, sources->references, sources->reference_count, reference_file(path));
    }
    sources->is_open = true;
    return STATUS_OK;
}

static void add_mark(Question *question, SourcePos pos) {
    buffer_append(&question->marks, &(Mark){question->fields.size, pos}, sizeof(Mark));
}

static void put_marked(Question *question, const char *text, SourcePos pos) {
    Buffer *out = &question->fields;
    size_t start = out->size;
    add_mark(question, pos);
    buffer_append(out, &(uint32_t){0}, sizeof(uint32_t));
    for (const char *at = text ? text : ""; *at;) {
        size_t length = strcspn(at, "\xFF");
        buffer_append(out, at, length);
        if (!at[length]) break;
        char *end;
        add_mark(question, strtoul(at + length + 1, &end, 10));
        at = end + (*end != '\0');
    }
    memcpy(out->bytes + start, &(uint32_t){out->size - start - sizeof(uint32_t)}, sizeof(uint32_t));
    buffer_append(out, "", 1);
}

/* All but its assemblies. */
static void put_snippet(Question *question, const Asked *asked) {
    const DotnetSnippet *snippet = &asked->snippet;
    Buffer *out = &question->fields;
    put_marked(question, asked->kind, snippet->pos);
    put_number(out, snippet->scope.using_count);
    for (size_t i = 0; i < snippet->scope.using_count; i++) put_text(out, snippet->scope.usings[i]);
    put_number(out, snippet->scope.sees_code_behind);
    put_number(out, snippet->param_count);
    for (size_t i = 0; i < snippet->param_count; i++) {
        put_text(out, snippet->params[i].name);
        put_marked(question, snippet->params[i].type, snippet->pos);
    }
    put_marked(question, snippet->result, snippet->pos);
    put_marked(question, snippet->members, snippet->pos);
    put_marked(question, snippet->expression, snippet->pos);
}

static void question_free(Question *question) {
    buffer_free(&question->fields);
    buffer_free(&question->marks);
}

Digest asked_digest(const Asked *asked) {
    Question question = {0};
    put_snippet(&question, asked);
    const DotnetScope *scope = &asked->snippet.scope;
    for (size_t i = 0; i < scope->assembly_count; i++) put_text(&question.fields, scope->assemblies[i].name);
    Digest digest = digest_of((Bytes){question.fields.bytes, question.fields.size});
    question_free(&question);
    return digest;
}

static Status put_assemblies(Sources *sources, const DotnetScope *scope, Buffer *out) {
    put_number(out, sources->reference_count + scope->assembly_count);
    for (size_t i = 0; i < sources->reference_count + scope->assembly_count; i++) {
        DotnetFile file =
            i < scope->assembly_count ? scope->assemblies[i] : sources->references[i - scope->assembly_count];
        ReadFile *read;
        TRY(sources_read(sources, file, &read));
        put_text(out, file.name);
        put_text(out, read->digest.text);
    }
    return STATUS_OK;
}

static Status write_question(Sources *sources, const Asked *asked, size_t count, Question *question) {
    TRY(open_sources(sources));
    Buffer *out = &question->fields;
    put_text(out, sources->build.text);
    put_text(out, sources->code_behind ? sources->code_behind->file.name : "");
    put_text(out, sources->code_behind ? sources->code_behind->digest.text : "");
    put_number(out, sources->options.debug);
    put_number(out, count);
    for (size_t i = 0; i < count; i++) {
        put_snippet(question, &asked[i]);
        add_mark(question, asked[i].snippet.pos);
        TRY(put_assemblies(sources, &asked[i].snippet.scope, out));
    }
    return STATUS_OK;
}

static Status ask_roslyn(Sources *sources, Bytes question, Bytes *answer) {
    static char *(*entry)(const char *sdk, const char *question, int question_size, const char *files,
                          int files_size, int *answer_size);
    const Installation *installation;
    work_folder_watch_crashes();
    TRY(host_start(sources->options.debug, sources->has_cultures, &installation));
    if (!*installation->sdk) return no_sdk_error();
    if (!entry) TRY(host_method("Usql.Compiler", "Usql.Compiler.Entry", "Ask", (void **)&entry));

    Buffer files = {0};
    for (size_t i = 0; i < sources->file_count; i++) {
        ReadFile *file = sources->files[i];
        if (file->is_sent) continue;
        put_text(&files, file->digest.text);
        put_bytes(&files, file->content);
        file->is_sent = true;
    }
    int size;
    char *bytes =
        entry(installation->sdk, question.at, (int)question.size, files.bytes, (int)files.size, &size);
    buffer_free(&files);
    *answer = (Bytes){arena_copy(sources->arena, bytes, size), size};
    free(bytes);
    const char *cursor = answer->at;
    if (strcmp(take_text(&cursor), "trouble") != 0) return STATUS_OK;
    return compile_error(0, "the C# compiler in '%s' failed: %s", installation->sdk, take_text(&cursor));
}

static Status placed_error(const Question *question, const char *cursor) {
    const char *message = take_text(&cursor), *place = take_text(&cursor);
    size_t offset = take_number(&cursor), count = question->marks.size / sizeof(Mark);
    const Mark *marks = (const Mark *)question->marks.bytes;
    SourcePos pos = 0;
    for (size_t i = 0; i < count && marks[i].offset <= offset; i++) pos = marks[i].pos;
    Status status = compile_error(pos, "%s", message);
    if (*place) error_set_place(status.error, place, 0);
    return status;
}

static IcuNeed icu_need(const Sources *sources, Bytes question) {
    IcuNeed need = icu_need_of(question);
    for (size_t i = 0; i < sources->file_count; i++) {
        IcuNeed other = icu_need_of(sources->files[i]->content);
        need = MAX(need, other);
    }
    return need;
}

/* At the first question, whether or not the cache answers it, so that every run chooses alike. The last one,
 * about the whole program, may show more code. */
static Status choose_cultures(Sources *sources, const char *kind, Bytes question) {
    const char *script = sources->options.script_text ? sources->options.script_text : "";
    if (!sources->has_chosen)
        sources->has_cultures = icu_need_of((Bytes){script, strlen(script)}) || icu_need(sources, question);
    sources->has_chosen = true;
    bool is_last = strcmp(kind, "function") == 0 || strcmp(kind, "factory") == 0;
    if (sources->has_cultures || !is_last || icu_need(sources, question) != ICU_OR_IS_WRONG) return STATUS_OK;
    return status_hint(
        compile_error(0, "C# that this script refers to needs ICU, and .NET has started without it"),
        "to load it, put DECLARE @culture = new CultureInfo(\"en-US\"); in the script");
}

static Status answer_question(Sources *sources, const Question *question, Bytes *answer, Digest *key) {
    Bytes fields = {question->fields.bytes, question->fields.size}, whole = {"", 0};
    *key = digest_of(fields);
    if (!cache_find(key, sources->arena, &whole)) {
        TRY(ask_roslyn(sources, fields, &whole));
        cache_keep(key, whole);
    }
    const char *cursor = whole.at;
    if (strcmp(take_text(&cursor), "error") == 0) return placed_error(question, cursor);
    *answer = (Bytes){cursor, whole.at + whole.size - cursor};
    return STATUS_OK;
}

Status ask(Sources *sources, const Asked *asked, size_t count, Bytes *answer, Digest *key) {
    Question question = {0};
    Status status = write_question(sources, asked, count, &question);
    if (!status.error)
        status = choose_cultures(sources, asked->kind, (Bytes){question.fields.bytes, question.fields.size});
    if (!status.error) status = answer_question(sources, &question, answer, key);
    question_free(&question);
    /* With no code-behind, the binder takes a missing .NET for a mistake in the script. */
    if (status.error && sources->code_behind && has_prefix(status.error->message, NEEDS_DOTNET))
        error_set_place(status.error, sources->code_behind->file.name, 0);
    return status_as(status_at(status, asked->snippet.pos), ERROR_COMPILE);
}
