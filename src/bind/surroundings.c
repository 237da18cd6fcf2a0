/* Constants that come from outside the script: FILE's functions and @@JobInfo. */

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "bind/binder.h"

enum { JOB_PRIORITY = 1000, GUID_BYTES = 16 };

static Value time_value(struct timespec time) {
    int64_t least = -UNIX_EPOCH_TICKS / TICKS_PER_SECOND, greatest = 253402300799; /* the end of 9999 */
    if (time.tv_sec < least || time.tv_sec > greatest) return (Value){.is_null = true};
    return (Value){.i64 = UNIX_EPOCH_TICKS + time.tv_sec * TICKS_PER_SECOND + time.tv_nsec / 100};
}

Type file_property_type(const char *property) {
    if (strcmp(property, "URI") == 0) return type_of(TYPE_STRING);
    return type_nullable(type_of(strcmp(property, "LENGTH") == 0 ? TYPE_LONG : TYPE_DATETIME));
}

Value file_property(Binder *binder, const char *property, const InputFile *file) {
    if (strcmp(property, "URI") == 0) return text_value(binder, file->path.host);
    if (strcmp(property, "LENGTH") == 0) return (Value){.u64 = file->size};
    return time_value(strcmp(property, "CREATED") == 0 ? file->created : file->modified);
}

static Status look_at_file(Binder *binder, const Node *node, InputFile *file, bool *exists) {
    const char *written;
    ResolvedPath path;
    unsigned mode;
    TRY(bind_path(binder, node, &written));
    *exists = false;
    if (*written && !written[strspn(written, "/\\")]) return STATUS_OK; /* the data root is a folder */
    TRY(status_at(path_resolve(&binder->options->data_root, written, binder->arena, &path), node->pos));
    *exists = input_file_look_up(path, file, &mode) && !S_ISDIR(mode) && access(path.host, R_OK) == 0;
    return STATUS_OK;
}

Status bind_file_property(Binder *binder, const Node *call, Expr **out) {
    InputFile file;
    bool exists;
    TRY(look_at_file(binder, call->children[0], &file, &exists));

    if (strcmp(call->text, "EXISTS") == 0)
        *out = expr_constant(binder->arena, call->pos, type_of(TYPE_BOOL), (Value){.i64 = exists});
    else
        *out = expr_constant(binder->arena, call->pos, file_property_type(call->text),
                             exists ? file_property(binder, call->text, &file) : (Value){.is_null = true});
    uint64_t facts[] = {binder->plan->surroundings, exists, (*out)->value.u64};
    binder->plan->surroundings = lookup_hash(facts, sizeof facts);
    return STATUS_OK;
}

static const char *submitter(Binder *binder) {
    const struct passwd *user = getpwuid(geteuid());
    return user ? arena_printf(binder->arena, "%s@%s", user->pw_name, host_name())
                : arena_printf(binder->arena, "%u@%s", (unsigned)geteuid(), host_name());
}

Status declare_job_info(Binder *binder, const Script *script) {
    uint8_t id[GUID_BYTES];
    memcpy(id, binder->options->job_id, sizeof id);
    id[6] = (id[6] & 0x0F) | 0x40; /* the marks of a random UUID */
    id[8] = (id[8] & 0x3F) | 0x80;
    const struct {
        const char *name;
        TypeId type;
        Value value;
    } members[] = {
        {"@@JobInfo.Id", TYPE_GUID, {.str = str_keep(str_view((const char *)id, sizeof id), binder->arena)}},
        {"@@JobInfo.Name", TYPE_STRING, text_value(binder, basename(script->name))},
        {"@@JobInfo.Priority", TYPE_INT, {.i64 = JOB_PRIORITY}},
        {"@@JobInfo.Allocation", TYPE_INT, {.i64 = MAX(binder->options->rank_count, 1)}},
        {"@@JobInfo.Account.Name", TYPE_STRING, text_value(binder, "local")},
        {"@@JobInfo.Submit.Alias", TYPE_STRING, text_value(binder, submitter(binder))},
        {"@@JobInfo.Submit.Date", TYPE_DATETIME, {.u64 = datetime_make(binder->options->now, KIND_UTC)}},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        TRY(add_variable(binder, (Variable){{members[i].name},
                                            .type = type_nullable(type_of(members[i].type)),
                                            .value = members[i].value}));
    return STATUS_OK;
}
