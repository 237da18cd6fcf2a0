#include "bind/assemblies.h"

#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind/assembly_identity.h"

enum { FILE_LIMIT = 10000 }; /* each is compared with all before it */

/* Gives the file its bytes, until unmap_file. */
static Status map_file(CatalogFile *file) {
    if (!file->path) return STATUS_OK;
    file->bytes = "";
    if (!file->size) return STATUS_OK;
    int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    file->bytes = fd < 0 ? MAP_FAILED : mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, fd, 0);
    Status status = file->bytes == MAP_FAILED ? system_error("read", file->path) : STATUS_OK;
    if (fd >= 0) close(fd);
    return status;
}

static void unmap_file(const CatalogFile *file) {
    if (file->path && file->size) munmap((void *)file->bytes, file->size);
}

static Status compare_files(CatalogFile a, CatalogFile b, bool *are_same) {
    *are_same = a.size == b.size;
    if (!*are_same || (a.path && b.path && strcmp(a.path, b.path) == 0)) return STATUS_OK;
    TRY(map_file(&a));
    Status status = map_file(&b);
    if (!status.error) {
        *are_same = memcmp(a.bytes, b.bytes, a.size) == 0;
        unmap_file(&b);
    }
    unmap_file(&a);
    return status;
}

/* Leaves it out if the list has the same file already. */
static Status add_file(Binder *binder, CatalogFile **files, size_t *count, CatalogFile file) {
    for (size_t i = 0; i < *count; i++) {
        if (strcmp((*files)[i].name, file.name) != 0) continue;
        bool are_same;
        TRY(compare_files((*files)[i], file, &are_same));
        if (are_same) return STATUS_OK;
        return status_hint(compile_error(0, "two different files are named '%s'", file.name),
                           "resources and additional files all go into one folder, so rename one");
    }
    if (*count == FILE_LIMIT) return compile_error(0, "there are more files than the limit of 10,000");
    ARENA_PUSH(binder->arena, *files, *count, file);
    return STATUS_OK;
}

/* Gives NULL unless the path is relative, and both it and the script are files. */
static const char *beside_script(Binder *binder, const char *written) {
    const char *script = binder->script->name;
    if (strchr("/\\", *written) || strchr(written, ':') || access(script, F_OK) != 0) return NULL;
    size_t folder = basename(script) - script;
    char *path = arena_printf(binder->arena, "%.*s%s", (int)folder, script, written), absolute[PATH_MAX];
    for (char *at = path + folder; (at = strchr(at, '\\'));) *at = '/';
    return realpath(path, absolute) ? arena_string(binder->arena, absolute) : NULL;
}

static Status find_file(Binder *binder, const char *written, bool looks_beside_script, CatalogFile *file) {
    ResolvedPath path;
    struct stat about;
    Status status = path_resolve(&binder->options->data_root, written, binder->arena, &path);
    if (looks_beside_script && (status.error || access(path.host, F_OK) != 0)) {
        const char *beside = beside_script(binder, written);
        if (beside) {
            status_free(status);
            status = STATUS_OK;
            path = (ResolvedPath){beside, beside};
        } else if (status.error && strncmp(written, "..", 2) == 0) {
            status_free(status);
            status = compile_error(0, "there is no file %s, seen from the script's folder",
                                   quote_value(written, strlen(written)).text);
        }
    }
    TRY(status);
    if (stat(path.host, &about) != 0 || access(path.host, R_OK) != 0) return system_error("read", path.shown);
    if (!S_ISREG(about.st_mode)) return compile_error(0, "'%s' is not a file", path.shown);
    if (binder->options->note_code_file) binder->options->note_code_file(binder->options->context, path.host);
    *file = (CatalogFile){path.host, about.st_size, .name = basename(path.host)};
    return STATUS_OK;
}

/* Bytes that are written out have no name unless AS gives one. */
static Status bind_file(Binder *binder, const FileSource *source, bool looks_beside_script,
                        CatalogFile *file) {
    *file = (CatalogFile){.size = source->size, .bytes = source->bytes};
    if (source->path) {
        const char *written;
        TRY(bind_path(binder, source->path, &written));
        TRY(status_at(find_file(binder, written, looks_beside_script, file), source->pos));
    }
    if (!source->name) return STATUS_OK;
    TRY(bind_path(binder, source->name, &file->name));
    if (file->name[strspn(file->name, ".")] && !strpbrk(file->name, "/\\") && strlen(file->name) <= NAME_MAX)
        return STATUS_OK;
    return compile_error(source->name->pos, "AS takes a bare file name with no path, not %s",
                         quote_value(file->name, strlen(file->name)).text);
}

static Status bind_named_file(Binder *binder, const FileSource *source, bool looks_beside_script,
                              CatalogFile **files, size_t *count) {
    CatalogFile file;
    TRY(bind_file(binder, source, looks_beside_script, &file));
    if (!file.name)
        return status_hint(compile_error(source->pos, "these bytes have no file name"),
                           "in ADDITIONAL FILES, write AS \"name\" after them");
    return status_at(add_file(binder, files, count, file), source->pos);
}

/* The file is named after the assembly, as .NET expects. */
static Status identify(Binder *binder, CatalogFile *own, const char **identity) {
    CatalogFile file = *own;
    TRY(map_file(&file));
    const char *text = *identity = assembly_identity(file.bytes, file.size, binder->arena);
    unmap_file(&file);
    if (text) {
        own->name = arena_printf(binder->arena, "%.*s.dll", (int)(strrchr(text, ',') - text), text);
        return STATUS_OK;
    }
    return status_hint(
        file.name ? compile_error(0, "'%s' is not a .NET assembly", file.name)
                  : compile_error(0, "these bytes are not a .NET assembly"),
        "a native library or a data file goes in WITH ADDITIONAL FILES, or in DEPLOY RESOURCE");
}

/* Whether two identities are of one assembly, in any versions. */
static bool share_name(const char *a, const char *b) {
    return strncasecmp(a, b, strrchr(a, ',') - a + 1) == 0;
}

static Status check_one_version(Binder *binder, CatalogEntry *entry) {
    CatalogList list;
    TRY(catalog_list(binder->catalog, entry->parent, CATALOG_ASSEMBLY, &list));
    for (size_t i = 0; i < list.count; i++) {
        const CatalogEntry *other = list.entries[i];
        if (other->text && share_name(entry->text, other->text) && strcasecmp(entry->text, other->text) != 0)
            return status_hint(compile_error(0, "this is %s, but the database has %s as %s", entry->text,
                                             other->text, other->name),
                               "a database holds one version of an assembly: drop the other first");
    }
    return STATUS_OK;
}

Status bind_assembly(Binder *binder, const Definition *definition, Code *code) {
    CatalogFile own;
    TRY(bind_file(binder, definition->files, true, &own));
    TRY(status_at(identify(binder, &own, &code->text), definition->files->pos));
    ARENA_PUSH(binder->arena, code->files, code->file_count, own);
    for (size_t i = 1; i < definition->file_count; i++)
        TRY(bind_named_file(binder, &definition->files[i], true, &code->files, &code->file_count));
    return STATUS_OK;
}

Status fill_assembly(Binder *binder, const Definition *definition, CatalogEntry *entry) {
    Code code = {.text = ""};
    SourcePos pos = definition->files->pos;
    TRY(bind_assembly(binder, definition, &code));

    entry->text = code.text;
    TRY(status_at(check_one_version(binder, entry), pos));
    for (size_t i = 0; i < code.file_count; i++)
        TRY(status_at(catalog_add_assembly_file(binder->catalog, entry, code.files[i]), pos));
    return STATUS_OK;
}

/* Gives the job's one copy of it. */
static Status add_assembly(Binder *binder, const Assembly *assembly, const Assembly **added) {
    Deployment *job = binder->deployment;
    for (size_t i = 0; i < job->assembly_count; i++) {
        const Assembly *other = *added = job->assemblies[i];
        if (!share_name(assembly->identity, other->identity)) continue;
        bool are_same;
        TRY(compare_files(assembly->file, other->file, &are_same));
        if (are_same) return STATUS_OK;
        return status_hint(
            compile_error(0, "%s (%s) differs from %s (%s), which is referenced already", assembly->name,
                          assembly->identity, other->name, other->identity),
            "a script, with all the code that it calls, can have only one version of an assembly");
    }
    *added = arena_copy(binder->arena, assembly, sizeof *assembly);
    ARENA_PUSH(binder->arena, job->assemblies, job->assembly_count, *added);
    return STATUS_OK;
}

static Status deploy_assembly(Binder *binder, const Code *code, const Assembly **added) {
    Deployment *job = binder->deployment;
    for (size_t i = 1; i < code->file_count; i++)
        TRY(add_file(binder, &job->resources, &job->resource_count, code->files[i]));
    return add_assembly(binder, &(Assembly){code->name, code->text, code->files[0]}, added);
}

void see_assembly(Binder *binder, const Assembly *assembly) {
    Context *context = binder->context;
    for (size_t i = 0; i < context->assembly_count; i++)
        if (context->assemblies[i] == assembly) return;
    ARENA_PUSH(binder->arena, context->assemblies, context->assembly_count, assembly);
}

static Status refuse_extension(const FullName *name) {
    static const char extensions[] = " ExtPython ExtR ImageCommon ImageEmotion ImageTagging ImageOcr FaceSdk "
                                     "TextCommon TextSentiment TextKeyPhrase ";
    if (!word_is_among(name->name, extensions) && !has_prefix(name->name, "Cognition.")) return STATUS_OK;
    return status_hint(compile_error(name->pos,
                                     "%s is not supported: it is one of Azure's extension assemblies "
                                     "for Python, R and cognition",
                                     name->name),
                       "OUTPUT the rows to a file, run that step outside the script, and EXTRACT its result");
}

/* Only the name is judged, so that a script needs no .NET for this. */
static Status check_system_assembly(const ObjectName *name) {
    static const char *const families[] = {
        "System.",      "Microsoft.",   "mscorlib.",      "netstandard.",    "WindowsBase.",
        "Presentation", "UIAutomation", "Accessibility.", "ReachFramework.", "CustomMarshalers."};
    const char *first = name->parts[0];
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        size_t length = strcspn(families[i], ".");
        if (strncasecmp(first, families[i], length) == 0 &&
            (!families[i][length] || !first[length] || first[length] == '.'))
            return STATUS_OK;
    }
    return status_hint(compile_error(name->pos, "%s is not a system assembly of .NET", first),
                       "register it with CREATE ASSEMBLY, and leave out SYSTEM");
}

static Status find_stored_assembly(Binder *binder, const ObjectName *written, const Code **found) {
    FullName name;
    CatalogEntry *entry;
    TRY(resolve_assembly_name(binder, written, &name));
    TRY(look_for_object(binder, &name, CATALOG_ASSEMBLY, &entry));
    if (!entry) TRY(refuse_extension(&name));
    TRY(get_object(binder, &name, CATALOG_ASSEMBLY, &entry));
    const CatalogFile *files;
    size_t count;
    TRY(catalog_files(binder->catalog, entry, &files, &count));
    if (count == 0 || !entry->text || !strchr(entry->text, ','))
        return status_hint(compile_error(0, "the catalog's record of the assembly %s is damaged", name.shown),
                           "drop it and create it again");
    for (size_t i = 0; i < count; i++) TRY(catalog_check_file(binder->catalog, entry, &files[i]));
    Code code = {NOUN_ASSEMBLY, name.shown, entry->text, .file_count = count,
                 .files = arena_copy(binder->arena, files, count * sizeof *files)};
    *found = arena_copy(binder->arena, &code, sizeof code);
    return STATUS_OK;
}

Status bind_reference_statement(Binder *binder, const Definition *definition, bool exports) {
    const ObjectName *name = &definition->name;
    if (definition->noun == NOUN_SYSTEM_ASSEMBLY) return check_system_assembly(name);
    const Code *code = NULL;
    const Assembly *assembly = NULL;
    Status status = name->is_scoped ? find_code(binder, name, NOUN_ASSEMBLY, &code)
                                    : find_stored_assembly(binder, name, &code);
    if (!status.error && code) status = deploy_assembly(binder, code, &assembly);
    if (status.error) return status_at(status, name->pos);
    see_assembly(binder, assembly);
    if (exports) ARENA_PUSH(binder->arena, binder->context->exports, binder->context->export_count, assembly);
    return STATUS_OK;
}

Status bind_deploy(Binder *binder, const Definition *definition) {
    Deployment *job = binder->deployment;
    for (size_t i = 0; i < definition->file_count; i++)
        TRY(bind_named_file(binder, &definition->files[i], false, &job->resources, &job->resource_count));
    return STATUS_OK;
}
