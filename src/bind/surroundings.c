/* Constants that come from outside the script: FILE's functions and @@JobInfo. */
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bind/binder.h"

enum { JOB_PRIORITY = 1000, GUID_BYTES = 16 };

static Value time_value(struct statx_timestamp time) {
    int64_t least = -UNIX_EPOCH_TICKS / TICKS_PER_SECOND, greatest = 253402300799; /* the end of 9999 */
    if (time.tv_sec < least || time.tv_sec > greatest) return (Value){.is_null = true};
    return (Value){.i64 = UNIX_EPOCH_TICKS + time.tv_sec * TICKS_PER_SECOND + time.tv_nsec / 100};
}

static Status look_at_file(Binder *binder, const Node *node, struct statx *about, bool *exists) {
    const char *written;
    ResolvedPath path;
    TRY(bind_path(binder, node, &written));
    *exists = false;
    if (*written && !written[strspn(written, "/\\")]) return STATUS_OK; /* the data root is a folder */
    TRY(status_at(path_resolve(binder->options->data_root, written, binder->arena, &path), node->pos));
    *exists = statx(AT_FDCWD, path.host, 0, STATX_BASIC_STATS | STATX_BTIME, about) == 0 &&
              !S_ISDIR(about->stx_mode) && access(path.host, R_OK) == 0;
    return STATUS_OK;
}

Status bind_file_property(Binder *binder, const Node *call, Expr **out) {
    struct statx about = {0};
    bool exists;
    TRY(look_at_file(binder, call->children[0], &about, &exists));
    Type type = type_nullable(type_of(TYPE_DATETIME));
    Value value = time_value(about.stx_mtime);
    if (strcmp(call->text, "CREATED") == 0 && (about.stx_mask & STATX_BTIME))
        value = time_value(about.stx_btime);
    if (strcmp(call->text, "LENGTH") == 0) {
        type = type_nullable(type_of(TYPE_LONG));
        value = (Value){.u64 = about.stx_size};
    }
    if (!exists) value = (Value){.is_null = true};
    if (strcmp(call->text, "EXISTS") == 0) {
        type = type_of(TYPE_BOOL);
        value = (Value){.i64 = exists};
    }
    *out = expr_constant(binder->arena, call->pos, type, value);
    return STATUS_OK;
}

static const char *submitter(Binder *binder) {
    char host[HOST_NAME_MAX + 1] = "";
    const struct passwd *user = getpwuid(geteuid());
    gethostname(host, HOST_NAME_MAX);
    return user ? arena_printf(binder->arena, "%s@%s", user->pw_name, host)
                : arena_printf(binder->arena, "%u@%s", (unsigned)geteuid(), host);
}

Status declare_job_info(Binder *binder, const Script *script) {
    uint8_t id[GUID_BYTES];
    if (getentropy(id, sizeof id) != 0) return system_error("make an id for", script->name);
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
