#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include "cluster/checkpoint.h"

static void mix(uint64_t *hash, const void *bytes, size_t size) {
    *hash = XXH3_64bits_withSeed(bytes, size, *hash);
}

static void mix_text(uint64_t *hash, const char *text) { mix(hash, text, strlen(text)); }

/* Another build may plan otherwise, or lay its blocks out otherwise. */
static uint64_t program_hash(void) {
    static uint64_t hash;
    int fd = hash ? -1 : open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0) return hash;
    char bytes[64 * KIB];
    for (ssize_t got; (got = read(fd, bytes, sizeof bytes)) > 0;) mix(&hash, bytes, got);
    close(fd);
    return hash;
}

/* The time of a file's last change is one that no tool can set back. */
static void mix_files(uint64_t *hash, const ExtractRel *extract) {
    for (const InputFile *file = extract->files; file < extract->files + extract->file_count; file++) {
        mix_text(hash, file->path.host);
        mix(hash,
            (uint64_t[]){file->size, file->modified.tv_sec, file->modified.tv_nsec, file->changed.tv_sec,
                         file->changed.tv_nsec},
            5 * sizeof(uint64_t));
    }
}

static void mix_rel(uint64_t *hash, const Rel *rel) {
    mix(hash, &rel->kind, sizeof rel->kind);
    for (size_t c = 0; rel->kind == REL_EXTRACT && c < rel->column_count; c++) {
        mix_text(hash, rel->columns[c].name);
        mix(hash, &rel->columns[c].type.id, sizeof(TypeId));
    }
    if (rel->kind == REL_EXTRACT) mix_files(hash, &rel->extract);
    if (rel->kind == REL_OUTPUT && !rel->output.format.parquet.exact) mix_text(hash, rel->output.path.host);
}

uint64_t job_fingerprint(const Script *script, const BindOptions *options, const LogicalPlan *plan) {
    uint64_t hash = plan->surroundings ^ program_hash();
    mix_text(&hash, options->data_root.folder);
    mix_text(&hash, basename(script->name)); /* @@JobInfo.Name */
    mix(&hash, script->text, script->length);
    for (size_t i = 0; i < options->param_count; i++) mix_text(&hash, options->params[i]);
    for (size_t i = 0; i < plan->rel_count; i++) mix_rel(&hash, plan->rels[i]);
    return hash;
}
