#include "cluster/checkpoint_stores.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>
#include <zstd.h>

#include "base/files.h"
#include "base/memory.h"
#include "cluster/task.h"
#include "cluster/worker.h"

#define FRAME_BYTES (256 * KIB)
enum { LEVEL = -5 };

/* Followed by the stores, the partitions and the folder. */
typedef struct Request {
    uint64_t store_count, partition_count;
} Request;

typedef struct FrameHeader {
    uint64_t size, compressed_size;
} FrameHeader;

/* One rank's file of one store. */
typedef struct StoreFile {
    const char *path;
    int fd;
    uint64_t offset;
    Buffer blocks, frame;
    bool is_damaged;
    ZSTD_CCtx *compressor;
    Arena arena;
} StoreFile;

static void close_file(StoreFile *file) {
    if (file->fd >= 0) close(file->fd);
    buffer_free(&file->blocks);
    buffer_free(&file->frame);
    ZSTD_freeCCtx(file->compressor);
    arena_free(&file->arena);
}

const char *saved_partition_name(const SavedPartition *saved, Arena *arena) {
    return arena_printf(arena, "store-%" PRIu32 "-%016" PRIx64 "-%" PRIu32, saved->store.id,
                        saved->store.writer, saved->rank);
}

static Status open_file(StoreFile *file, const char *folder, const SavedPartition *saved, int flags) {
    const char *path = arena_printf(&file->arena, "%s/%s", folder, saved_partition_name(saved, &file->arena));
    if (file->fd >= 0 && strcmp(path, file->path) == 0) return STATUS_OK;
    if (file->fd >= 0) close(file->fd);
    file->fd = open(file->path = path, flags | O_CLOEXEC, 0600);
    return file->fd < 0 ? system_error(flags == O_RDONLY ? "read" : "write", path) : STATUS_OK;
}

static SavedStores read_request(const char *request, const char **folder) {
    const Request *counts = (const Request *)request;
    SavedStore *stores = (SavedStore *)(counts + 1);
    SavedPartition *partitions = (SavedPartition *)(stores + counts->store_count);
    *folder = (const char *)(partitions + counts->partition_count);
    return (SavedStores){stores, counts->store_count, partitions, counts->partition_count};
}

static Status lead(Cluster *cluster, TaskKind kind, const char *folder, const SavedStores *saved,
                   Buffer *replies) {
    Buffer request = {0};
    buffer_append(&request, &(Request){saved->count, saved->partition_count}, sizeof(Request));
    buffer_append(&request, saved->stores, saved->count * sizeof *saved->stores);
    buffer_append(&request, saved->partitions, saved->partition_count * sizeof *saved->partitions);
    buffer_append(&request, folder, strlen(folder) + 1);
    Status status = worker_lead_task(cluster, kind, &request, replies);
    buffer_free(&request);
    return status;
}

static Status write_frame(StoreFile *file) {
    if (file->blocks.size == 0) return STATUS_OK;
    FrameHeader header = {file->blocks.size, ZSTD_compressBound(file->blocks.size)};
    char *frame = buffer_reserve(&file->frame, sizeof header + header.compressed_size);
    header.compressed_size = ZSTD_compress2(file->compressor, frame + sizeof header, header.compressed_size,
                                            file->blocks.bytes, header.size);
    if (ZSTD_isError(header.compressed_size))
        return run_error("cannot write '%s': %s", file->path, ZSTD_getErrorName(header.compressed_size));
    memcpy(frame, &header, sizeof header);
    TRY(file_write_at(file->fd, file->path, file->offset, frame, sizeof header + header.compressed_size));
    file->offset += sizeof header + header.compressed_size;
    file->blocks.size = 0;
    return STATUS_OK;
}

static Status save_partition(StoreFile *file, Store *store, size_t partition) {
    StoreCursor cursor = {store, partition};
    for (const char *block;;) {
        TRY(store_next_block(&cursor, &block));
        if (!block) return write_frame(file);
        buffer_append(&file->blocks, block, block_header(block).size);
        if (file->blocks.size >= FRAME_BYTES) TRY(write_frame(file));
    }
}

static Status save_store(Cluster *cluster, const char *folder, SavedStore saved, StoreFile *file,
                         Buffer *reply) {
    if (saved.is_broadcast && cluster->rank != 0) return STATUS_OK;
    Store *store = *worker_store(cluster, saved.id);
    file->offset = 0;
    for (uint32_t p = 0; p < saved.partition_count; p++) {
        if (store->partitions[p].rows == 0) continue;
        SavedPartition partition = {saved, p, cluster->rank, file->offset};
        if (file->fd < 0) TRY(open_file(file, folder, &partition, O_WRONLY | O_CREAT | O_EXCL));
        TRY(save_partition(file, store, p));
        partition.end = file->offset;
        notes_add(reply, 0, NO_PIECE, &partition, sizeof partition);
    }
    int fd = file->fd;
    file->fd = -1;
    return fd < 0 ? STATUS_OK : file_sync_and_close(fd, file->path);
}

Status checkpoint_save_stores(Cluster *cluster, const char *request, Buffer *reply) {
    const char *folder;
    SavedStores saved = read_request(request, &folder);
    StoreFile file = {.fd = -1, .compressor = ZSTD_createCCtx()};
    ZSTD_CCtx_setParameter(file.compressor, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(file.compressor, ZSTD_c_checksumFlag, 1);
    Status status = STATUS_OK;
    for (size_t i = 0; i < saved.count && !status.error; i++)
        status = save_store(cluster, folder, saved.stores[i], &file, reply);
    close_file(&file);
    return status;
}

Status stores_save(Cluster *cluster, const char *folder, SavedStores *saved, Arena *arena) {
    if (saved->count == 0) return STATUS_OK;
    Buffer replies = {0};
    Status status = lead(cluster, TASK_SAVE_STORES, folder, saved, &replies);
    NoteList notes = notes_sort(&replies, arena);
    for (size_t i = 0; i < notes.count; i++)
        ARENA_PUSH(arena, saved->partitions, saved->partition_count,
                   *(const SavedPartition *)notes.notes[i].bytes);
    buffer_free(&replies);
    return status;
}

static Status damaged(StoreFile *file) {
    file->is_damaged = true;
    return run_error("'%s' is damaged", file->path);
}

static Status read_frame(StoreFile *file, uint64_t end) {
    FrameHeader header;
    TRY(file_read_exactly(file->fd, file->path, file->offset, &header, sizeof header));
    file->offset += sizeof header;
    bool fits = file->offset <= end && header.compressed_size <= end - file->offset &&
                header.size <= 4 * STR_MAX_LENGTH;
    if (!fits) return damaged(file);
    char *frame = buffer_reserve(&file->frame, header.compressed_size);
    TRY(file_read_exactly(file->fd, file->path, file->offset, frame, header.compressed_size));
    file->offset += header.compressed_size;
    file->blocks.size = 0;
    if (ZSTD_decompress(buffer_reserve(&file->blocks, header.size), header.size, frame,
                        header.compressed_size) != header.size)
        return damaged(file);
    file->blocks.size = header.size;
    return STATUS_OK;
}

static Status load_partition(Cluster *cluster, const char *folder, const SavedPartition *saved,
                             StoreFile *file) {
    TRY(open_file(file, folder, saved, O_RDONLY));
    for (file->offset = saved->begin; file->offset < saved->end;) {
        TRY(read_frame(file, saved->end));
        const char *block = file->blocks.bytes, *end = block + file->blocks.size;
        for (; block < end; block += block_header(block).size)
            TRY(store_add(*worker_store(cluster, saved->store.id), saved->partition, block));
    }
    return STATUS_OK;
}

Status checkpoint_load_stores(Cluster *cluster, const char *request, Buffer *reply) {
    const char *folder;
    SavedStores saved = read_request(request, &folder);
    for (size_t i = 0; i < saved.count; i++)
        worker_make_store(cluster, saved.stores[i].id, saved.stores[i].partition_count);
    StoreFile file = {.fd = -1};
    Status status = STATUS_OK;
    for (size_t i = 0; i < saved.partition_count && !status.error; i++) {
        const SavedPartition *partition = &saved.partitions[i];
        if (partition->store.is_broadcast ||
            partition_owner(partition->partition, cluster->rank_count) == cluster->rank)
            status = load_partition(cluster, folder, partition, &file);
    }
    if (file.is_damaged) notes_add(reply, 0, NO_PIECE, "", 0);
    close_file(&file);
    return status;
}

Status stores_load(Cluster *cluster, const char *folder, const SavedStores *saved, bool *is_damaged) {
    Buffer replies = {0};
    Status status = lead(cluster, TASK_LOAD_STORES, folder, saved, &replies);
    *is_damaged = replies.size > 0;
    buffer_free(&replies);
    return status;
}
