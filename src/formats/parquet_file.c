#include "formats/parquet_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "column/shape.h"
#include "formats/parquet_statistics.h"

Status parquet_in_column(Status status, const char *name, uint64_t row) {
    if (!status.error) return status;
    char cause[sizeof status.error->message], at[32] = "";
    memcpy(cause, status.error->message, sizeof cause);
    if (row) snprintf(at, sizeof at, ", row %llu", (unsigned long long)row);
    snprintf(status.error->message, sizeof cause, "column '%.200s'%s: %.760s", name, at, cause);
    status.error->in_input = false;
    return status;
}

/* Takes the arrays and maps of `nest` and those around it off the type, and sets up the maps' keys. */
static bool peel(const Nest *nest, bool exact, LeafReader *keys, Type *type) {
    if (!nest) return true;
    if (!peel(nest->outer, exact, keys + (nest->key != NULL), type)) return false;
    if (type->id != (nest->key ? TYPE_MAP : TYPE_ARRAY)) return false;
    if (nest->key && !parquet_conversion_init(&keys->conversion, nest->key, type_part(*type, 0), exact))
        return false;
    *type = type_part(*type, nest->key != NULL);
    return true;
}

static Status lacking_feature(const char *feature) { return run_error("%s is not supported", feature); }

static Status bind_leaves(ParquetFile *file, const SchemaColumn *column, Type declared,
                          ColumnReader *reader) {
    if (column->lacking) return lacking_feature(column->lacking);
    if (!column->leaf)
        return status_hint(run_error("it holds structs, which no type can hold"),
                           "declare each field that is needed, as [%.200s.name]", column->name);
    if (column->leaf->meaning == MEANS_UNKNOWN && column->leaf->element->physical < PHYSICAL_BYTE_ARRAY)
        return lacking_feature("its logical type, on this physical type,");
    size_t count = 1;
    for (const Nest *nest = column->nest; nest; nest = nest->outer) count += nest->key != NULL;
    *reader = (ColumnReader){column, count, ARENA_NEW(&file->arena, LeafReader, count)};
    bool exact = file->spec->format->parquet.exact;
    Type type = declared;
    if (peel(column->nest, exact, reader->leaves + 1, &type) &&
        parquet_conversion_init(&reader->leaves->conversion, column->leaf, type, exact))
        return STATUS_OK;
    TypeName stated = type_name(parquet_stated_type(column));
    return status_hint(
        run_error("the file has %s, which cannot be read as %s", stated.text, type_name(declared).text),
        "declare the column as %s", stated.text);
}

static Status bind_column(ParquetFile *file, const FileColumn *declared, ColumnReader *reader) {
    bool exact = file->spec->format->parquet.exact;
    const SchemaColumn *column;
    TRY(parquet_find_column(&file->schema, declared, exact, &column));
    if (column) return declared->wanted ? bind_leaves(file, column, declared->type, reader) : STATUS_OK;
    if (declared->type.nullable || exact) return STATUS_OK;
    return status_hint(
        run_error("the file has no such column, and %s cannot be null", type_name(declared->type).text),
        "mend the name, or declare it as %s", type_name(type_nullable(declared->type)).text);
}

static Status read_file(ParquetFile *file) {
    const ReadSpec *spec = file->spec;
    TRY(parquet_read_footer(&file->source, &file->arena, &file->footer));
    if (spec->format->parquet.exact && !file->footer.exact_version.at)
        return run_error("this Parquet file is not in the exact encoding of tables");
    TRY(parquet_read_schema(&file->footer, &file->arena, &file->schema));
    file->chunks = ARENA_ARRAY(&file->arena, ColumnChunk, file->schema.leaf_count);
    for (size_t c = 0; c < spec->column_count; c++)
        TRY(parquet_in_column(bind_column(file, &spec->columns[c], &file->columns[c]), spec->columns[c].name,
                              0));
    return STATUS_OK;
}

Status parquet_file_open(ParquetFile *file, Reader *reader, const InputFile *input) {
    const ResolvedPath *path = &input->path;
    if (file->host && strcmp(file->host, path->host) == 0) return STATUS_OK;
    parquet_file_close(file);
    int fd = open(path->host, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return system_error("open", path->shown);
    file->spec = reader->spec;
    file->host = arena_text(&file->arena, path->host, strlen(path->host));
    file->source = (ParquetSource){fd, arena_text(&file->arena, path->shown, strlen(path->shown)),
                                   input->size, &reader->bytes_read};
    file->columns = ARENA_NEW(&file->arena, ColumnReader, file->spec->column_count);
    Status status = read_file(file);
    if (status.error) parquet_file_close(file);
    return status;
}

void parquet_file_close(ParquetFile *file) {
    if (!file->host) return;
    for (const ColumnReader *column = file->columns; column < file->columns + file->spec->column_count;
         column++)
        for (size_t i = 0; i < column->leaf_count; i++) parquet_leaf_free(&column->leaves[i]);
    close(file->source.fd);
    arena_free(&file->arena);
    arena_free(&file->scratch);
    *file = (ParquetFile){0};
}

static ValueRange column_range(ParquetFile *file, size_t c) {
    const FileColumn *declared = &file->spec->columns[c];
    const SchemaColumn *column = file->columns[c].column;
    if (!column) return (ValueRange){.has_only_nulls = declared->wanted && declared->type.nullable};
    if (column->nest) return (ValueRange){0};
    return parquet_chunk_range(&file->footer, &file->chunks[column->leaf->index],
                               &file->columns[c].leaves->conversion, &file->scratch);
}

Status parquet_file_look_at(ParquetFile *file, size_t group, bool *is_needed) {
    const ReadSpec *spec = file->spec;
    uint64_t rows = file->footer.groups[group].rows;
    TRY(parquet_read_chunks(&file->footer, &file->footer.groups[group], file->chunks,
                            file->schema.leaf_count));
    for (size_t i = 0; i < file->schema.leaf_count; i++) {
        uint64_t count = file->chunks[i].value_count;
        bool may_have_more = file->schema.leaves[i].repetition > 0 && rows > 0;
        if (!file->chunks[i].lacking && (may_have_more ? count < rows : count != rows))
            return parquet_damaged("a row group and its columns differ in their number of rows");
    }
    *is_needed = rows > 0 && file->schema.leaf_count > 0;
    if (!*is_needed || !spec->may_match) return STATUS_OK;
    arena_reset(&file->scratch);
    ValueRange *ranges = ARENA_ARRAY(&file->scratch, ValueRange, spec->column_count);
    for (size_t c = 0; c < spec->column_count; c++) ranges[c] = column_range(file, c);
    *is_needed = spec->may_match(spec->context, ranges);
    return STATUS_OK;
}
