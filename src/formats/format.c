/* The table of formats. */
#include "formats/reader.h"
#include "formats/writer.h"

static const struct {
    const ReaderType *reader;
    const WriterType *writer;
} formats[] = {
    [FORMAT_TEXT] = {&text_reader_type, &text_writer_type},
    [FORMAT_JSON] = {&json_reader_type, &json_writer_type},
    [FORMAT_PARQUET] = {&parquet_reader_type, &parquet_writer_type},
    [FORMAT_USER] = {&user_reader_type, &user_writer_type},
    [FORMAT_BLOCKS] = {NULL, &block_writer_type},
};

Reader *reader_new(const ReadSpec *spec) { return formats[spec->format->kind].reader->create(spec); }

void reader_free(Reader *reader) {
    if (reader) reader->type->destroy(reader);
}

Status reader_place_error(Reader *reader, const InputFile *file, Extent extent, Status status) {
    if (!status.error) return status;
    uint64_t line = 0;
    if (status.error->in_input && reader->type->line_at)
        status_free(reader->type->line_at(reader, file, extent, status.error->input_offset, &line));
    error_set_place(status.error, file->path.shown, line);
    return status;
}

Writer *writer_new(const WriteSpec *spec) { return formats[spec->format->kind].writer->create(spec); }

void writer_free(Writer *writer) {
    if (writer) writer->type->destroy(writer);
}
