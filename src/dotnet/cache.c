#include "dotnet/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/folders.h"
#include "dotnet/whole_file.h"

#define MOST_CACHED (64 * MIB)

Digest digest_of(Bytes bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.at, bytes.size);
    Digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return digest;
}

static int open_private_folder(void) {
    Arena arena = {0};
    const char *own = folder_of_user("XDG_CACHE_HOME", ".cache", &arena);
    const char *path = own ? arena_printf(&arena, "%s/csharp", own) : NULL;
    int fd = path && folder_make(path, S_IRWXU, NULL) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    arena_free(&arena);
    struct stat about;
    if (fd < 0 ||
        (fstat(fd, &about) == 0 && about.st_uid == geteuid() && !(about.st_mode & (S_IRWXG | S_IRWXO))))
        return fd;
    close(fd);
    return -1;
}

/* -1 if there is none. */
static int cache_folder(void) {
    static bool has_looked;
    static int folder;
    if (!has_looked) folder = open_private_folder();
    has_looked = true;
    return folder;
}

static uint64_t checksum(const Digest *key, Bytes answer) {
    return XXH3_64bits_withSeed(answer.at, answer.size, XXH3_64bits(key->text, strlen(key->text)));
}

bool cache_find(const Digest *key, Arena *arena, Bytes *answer) {
    if (cache_folder() < 0) return false;
    Status status = read_whole_file(cache_folder(), key->text, arena, answer);
    bool is_there = !status.error && answer->size >= sizeof(uint64_t);
    status_free(status);
    if (!is_there) return false;
    answer->size -= sizeof(uint64_t);
    utimensat(cache_folder(), key->text, NULL, 0);
    return load_u64(answer->at + answer->size) == checksum(key, *answer);
}

typedef struct Entry {
    const char *name;
    time_t used;
    size_t size;
} Entry;

static int compare_newest_first(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    return (a->used < b->used) - (a->used > b->used);
}

/* Removes the answers that were used longest ago. */
static void prune(int folder) {
    DIR *listing = fdopendir(openat(folder, ".", O_RDONLY | O_CLOEXEC));
    if (!listing) return;
    Arena arena = {0};
    Entry *entries = NULL;
    size_t count = 0, total = 0;
    struct stat about;
    for (const struct dirent *file; (file = readdir(listing));)
        if (fstatat(folder, file->d_name, &about, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG(about.st_mode))
            ARENA_PUSH(&arena, entries, count,
                       (Entry){arena_string(&arena, file->d_name), about.st_mtime,
                               round_up(about.st_size + 1, 4 * KIB)});
    closedir(listing);
    if (entries) qsort(entries, count, sizeof *entries, compare_newest_first);
    for (size_t i = 0; i < count; i++)
        if ((total += entries[i].size) > MOST_CACHED) unlinkat(folder, entries[i].name, 0);
    arena_free(&arena);
}

void cache_keep(const Digest *key, Bytes answer) {
    static bool has_pruned;
    int folder = cache_folder();
    uint64_t salt;
    if (folder < 0 || getentropy(&salt, sizeof salt) != 0) return;
    if (!has_pruned) prune(folder);
    has_pruned = true;

    Buffer file = {0};
    buffer_append(&file, answer.at, answer.size);
    buffer_append(&file, &(uint64_t){checksum(key, answer)}, sizeof(uint64_t));
    char draft[32];
    snprintf(draft, sizeof draft, "%016" PRIx64 ".new", salt);
    Status status = write_whole_file(folder, draft, (Bytes){file.bytes, file.size});
    if (status.error || renameat(folder, draft, folder, key->text) != 0) unlinkat(folder, draft, 0);
    status_free(status);
    buffer_free(&file);
}
