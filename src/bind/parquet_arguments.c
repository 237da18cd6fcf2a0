/* The arguments of the Parquet outputter. */
#include <ctype.h>

#include "bind/formats.h"
#include "column/shape.h"
#include "formats/parquet_format.h"
#include "formats/parquet_write_decimals.h"

/* By default a row group has a megabyte for each column, within these. Larger ones compress little better,
 * and give readers less to share out and to skip. */
enum { LEAST_DEFAULT_MB = 8, MOST_DEFAULT_MB = 128 };
enum { MOST_GROUP_MB = 1024, DEFAULT_GROUP_ROWS = 10485760, NUMBER_CAP = 1000000 };

static const char *const unit_names[] = {
    [PARQUET_MICROS] = "micro", [PARQUET_MILLIS] = "milli", [PARQUET_DAYS] = "days"};
static const char *const compression_names[] = {
    [PARQUET_SNAPPY] = "snappy", [PARQUET_UNCOMPRESSED] = "uncompressed",
    [PARQUET_GZIP] = "gzip",     [PARQUET_BROTLI] = "brotli",
    [PARQUET_ZSTD] = "zstd",
};

typedef struct Target {
    const Column *columns;
    size_t count;
    ParquetOptions *options;
    ParquetColumn *per_column;
} Target;

/* One item of columnOptions. Spaces may stand around each of its pieces. */
typedef struct OptionItem {
    const char *at;
    Quoted quoted;
    SourcePos pos;
    const Column *column;
    ParquetColumn *options;
} OptionItem;

static char peek(OptionItem *item) {
    while (isspace((uint8_t)*item->at)) item->at++;
    return *item->at;
}

static bool take_mark(OptionItem *item, char mark) {
    bool is_there = peek(item) == mark;
    item->at += is_there;
    return is_there;
}

static bool take_number(OptionItem *item, size_t *number) {
    if (!isdigit((uint8_t)peek(item))) return false;
    for (*number = 0; isdigit((uint8_t)*item->at); item->at++)
        *number = MIN(*number * 10 + (*item->at - '0'), NUMBER_CAP);
    return true;
}

/* Gives `count` if the word is none of these. */
static size_t take_word(OptionItem *item, const char *const *words, size_t count) {
    peek(item);
    const char *word = item->at;
    while (isalpha((uint8_t)*item->at)) item->at++;
    size_t length = item->at - word, index = 0;
    while (index < count && (strlen(words[index]) != length || strncasecmp(words[index], word, length) != 0))
        index++;
    return index;
}

#define item_error(item, format, ...) \
    compile_error((item)->pos, "%s in 'columnOptions' " format, (item)->quoted.text, ##__VA_ARGS__)

static Status malformed(const OptionItem *item) {
    return status_hint(
        item_error(item, "is not an option"),
        "write index[:precision][.scale] or index:micro|milli|days, and then ~compression if wanted");
}

static Status require_type(const OptionItem *item, TypeId wanted) {
    if (type_contains(item->column->type, wanted)) return STATUS_OK;
    return status_hint(item_error(item, "is for a %s, but the column '%s' is %s", type_table[wanted].name,
                                  item->column->name, type_name(item->column->type).text),
                       "indexes count from 0");
}

static Status read_unit(OptionItem *item) {
    size_t unit = take_word(item, unit_names, COUNT_OF(unit_names));
    if (unit == COUNT_OF(unit_names)) return item_error(item, "needs the unit micro, milli or days");
    item->options->time_unit = unit;
    return require_type(item, TYPE_DATETIME);
}

static Status read_digits(OptionItem *item, bool has_colon) {
    ParquetColumn *options = item->options;
    size_t precision = 0, scale = 0;
    options->has_precision = has_colon && take_number(item, &precision);
    options->has_scale = take_mark(item, '.');
    if (options->has_scale && !take_number(item, &scale)) return malformed(item);
    if (!options->has_precision && !options->has_scale) return has_colon ? malformed(item) : STATUS_OK;
    TRY(require_type(item, TYPE_DECIMAL));
    if (!options->has_precision) precision = parquet_precision_step(scale);
    if (precision < 1 || precision > PARQUET_MAX_PRECISION)
        return item_error(item, "needs a precision from 1 to %d", PARQUET_MAX_PRECISION);
    if (scale > MIN(precision, DECIMAL_MAX_SCALE))
        return item_error(item, "needs a scale from 0 to %zu", MIN(precision, DECIMAL_MAX_SCALE));
    options->precision = precision;
    options->scale = scale;
    return STATUS_OK;
}

static Status read_compression(OptionItem *item) {
    size_t compression = take_word(item, compression_names, COUNT_OF(compression_names));
    if (compression == COUNT_OF(compression_names))
        return item_error(item, "needs the compression uncompressed, snappy, gzip, brotli or zstd");
    item->options->compression = compression;
    return STATUS_OK;
}

/* index [':' unit | [':' [precision]] ['.' scale]] ['~' compression] */
static Status read_item(OptionItem *item, const Target *target, bool *is_given) {
    size_t index;
    if (!take_number(item, &index)) return malformed(item);
    if (index >= target->count)
        return item_error(item, "names no column: the indexes are 0 to %zu", target->count - 1);
    item->column = &target->columns[index];
    item->options = &target->per_column[index];
    if (is_given[index]) return item_error(item, "names the column '%s' a second time", item->column->name);
    is_given[index] = true;
    bool has_colon = take_mark(item, ':');
    TRY(has_colon && isalpha((uint8_t)peek(item)) ? read_unit(item) : read_digits(item, has_colon));
    if (take_mark(item, '~')) TRY(read_compression(item));
    return peek(item) == ',' || !peek(item) ? STATUS_OK : malformed(item);
}

static Status read_column_options(const Argument *argument) {
    const Target *target = argument->target;
    OptionItem item = {.pos = argument->node->pos};
    TRY(argument_text(argument, &item.at));
    if (!item.at || !peek(&item)) return STATUS_OK;
    bool *is_given = ARENA_NEW(argument->binder->arena, bool, target->count);
    do {
        peek(&item);
        item.quoted = quote_value(item.at, strcspn(item.at, ","));
        TRY(read_item(&item, target, is_given));
    } while (take_mark(&item, ','));
    return STATUS_OK;
}

static Status read_group_size(const Argument *argument) {
    uint64_t megabytes;
    TRY(argument_number(argument, 1, MOST_GROUP_MB, &megabytes));
    ((Target *)argument->target)->options->row_group_bytes = megabytes * MIB;
    return STATUS_OK;
}

static Status read_group_rows(const Argument *argument) {
    return argument_number(argument, 1, INT64_MAX, &((Target *)argument->target)->options->row_group_rows);
}

static size_t nesting_depth(Type type) {
    size_t depth = 0;
    for (size_t p = 0; p < type_part_count(type); p++) {
        size_t below = nesting_depth(type_part(type, p));
        depth = MAX(depth, below + 1);
    }
    return depth;
}

void set_parquet_defaults(size_t column_count, ParquetOptions *options) {
    options->row_group_bytes = MIN(MAX(column_count, LEAST_DEFAULT_MB), MOST_DEFAULT_MB) * MIB;
    options->row_group_rows = DEFAULT_GROUP_ROWS;
}

ParameterTable parquet_parameters(void) {
    static const Parameter parameters[] = {
        {"rowGroupSize", read_group_size},
        {"rowGroupRows", read_group_rows},
        {"columnOptions", read_column_options},
    };
    return (ParameterTable){parameters, COUNT_OF(parameters)};
}

Status bind_parquet_options(Binder *binder, const Node *call, const Column *columns, size_t count,
                            ParquetOptions *options, ParquetColumn *per_column) {
    set_parquet_defaults(count, options);
    for (size_t c = 0; c < count; c++) {
        if (nesting_depth(columns[c].type) > PARQUET_MAX_NESTING)
            return compile_error(
                call->pos,
                "the column '%s' nests more than %d arrays and maps, which is the limit for Parquet",
                columns[c].name, PARQUET_MAX_NESTING);
        per_column[c].precision = parquet_precision_step(0);
    }
    return bind_arguments(binder, call, parquet_parameters(), &(Target){columns, count, options, per_column});
}
