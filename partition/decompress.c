#include "partition/decompress.h"

#include <isa-l/igzip_lib.h>
#include <strings.h>
#include <zstd.h>

#include "base/files.h"
#include "base/memory.h"

#define READ_SIZE (128 * KIB)
#define LEAST_WINDOW_LOG 27 /* zstd's own limit, which `zstd --long` keeps to */
enum { USUAL_RATIO = 4 };

struct Decompressor {
    Compression compression;
    int fd;
    const char *name;
    uint64_t size, read; /* of the file */
    char *input;
    size_t used, filled; /* of `input` */
    bool in_member;      /* the file may not end here */
    const char *fault;
    ZSTD_DCtx *zstd;
    struct inflate_state *gzip;
};

Compression compression_of(const char *path) {
    const char *extension = strrchr(path, '.');
    if (extension && strcasecmp(extension, ".gz") == 0) return COMPRESSION_GZIP;
    return extension && strcasecmp(extension, ".zst") == 0 ? COMPRESSION_ZSTD : COMPRESSION_NONE;
}

uint64_t guessed_text_size(const char *path, uint64_t stored_size) {
    return compression_of(path) == COMPRESSION_NONE ? stored_size : USUAL_RATIO * stored_size;
}

Decompressor *decompressor_new(Compression compression, int fd, const char *name, uint64_t size) {
    Decompressor *self = memory_alloc(sizeof *self);
    *self = (Decompressor){compression, fd, name, size, .input = memory_alloc(MIN(size, READ_SIZE))};
    if (compression == COMPRESSION_GZIP) {
        self->gzip = memory_alloc(sizeof *self->gzip);
        return self;
    }
    self->zstd = ZSTD_createDCtx();
    int window_log = MIN(61 - __builtin_clzll(memory_limit()), 31); /* a quarter of the budget */
    ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, MAX(window_log, LEAST_WINDOW_LOG));
    return self;
}

void decompressor_free(Decompressor *self) {
    if (!self) return;
    ZSTD_freeDCtx(self->zstd);
    memory_free(self->gzip);
    memory_free(self->input);
    memory_free(self);
}

uint64_t decompressor_position(const Decompressor *self) { return self->read - (self->filled - self->used); }

static const char *gzip_fault(int code) {
    if (code == ISAL_INCORRECT_CHECKSUM) return "its checksum is wrong";
    if (code == ISAL_INVALID_WRAPPER || code == ISAL_UNSUPPORTED_METHOD) return "a gzip header is missing";
    return "its data is damaged";
}

static size_t step_gzip(Decompressor *self, char *into, size_t room) {
    struct inflate_state *state = self->gzip;
    if (!self->in_member) {
        /* Tapes and some tools pad a file with zeros, which gzip itself passes over. */
        bool follows_member = decompressor_position(self) > 0;
        while (follows_member && self->used < self->filled && self->input[self->used] == 0) self->used++;
        if (self->used == self->filled) return 0;
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP;
    }
    state->next_in = (uint8_t *)self->input + self->used;
    state->avail_in = self->filled - self->used;
    state->next_out = (uint8_t *)into;
    state->avail_out = MIN(room, UINT32_MAX);
    int code = isal_inflate(state);
    if (code < 0) self->fault = gzip_fault(code);
    self->used = self->filled - state->avail_in;
    self->in_member = state->block_state != ISAL_BLOCK_FINISH;
    return (char *)state->next_out - into;
}

static size_t step_zstd(Decompressor *self, char *into, size_t room) {
    ZSTD_inBuffer in = {self->input, self->filled, self->used};
    ZSTD_outBuffer out = {into, room, 0};
    size_t left = ZSTD_decompressStream(self->zstd, &out, &in);
    if (ZSTD_isError(left)) self->fault = ZSTD_getErrorName(left);
    self->used = in.pos;
    self->in_member = left != 0;
    return out.pos;
}

static Status refill(Decompressor *self) {
    self->used = 0;
    self->filled = MIN(READ_SIZE, self->size - self->read);
    TRY(file_read_exactly(self->fd, self->name, self->read, self->input, self->filled));
    self->read += self->filled;
    return STATUS_OK;
}

Status decompressor_read(Decompressor *self, char *into, size_t room, size_t *got) {
    for (*got = 0; *got == 0 && !self->fault;) {
        if (self->used == self->filled) TRY(refill(self));
        bool is_dry = self->filled == 0;
        if (is_dry && !self->in_member) return STATUS_OK;
        *got = self->gzip ? step_gzip(self, into, room) : step_zstd(self, into, room);
        if (is_dry && *got == 0 && self->in_member && !self->fault) self->fault = "it is cut short";
    }
    if (*got > 0) return STATUS_OK;
    return status_hint(run_error("cannot read the file as %s: %s", self->gzip ? "gzip" : "zstd", self->fault),
                       "copy the file again; or, if it is not compressed, take %s off its name",
                       self->gzip ? ".gz" : ".zst");
}
