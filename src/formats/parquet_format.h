/* The numbers that the Parquet format fixes, and the exact encoding, in which catalog tables are stored.
 *
 * An exact file is plain Parquet, in which every U-SQL value can be told from every other. Its key-value
 * metadata has PARQUET_EXACT_KEY, whose value is the version, and PARQUET_TYPES_KEY, whose value is the C#
 * name of each leaf's type, in the schema's order, with commas between: "int,DateTime,string". Nesting and
 * nulls are the schema's own: three-level LIST and MAP groups, OPTIONAL where the type has a null. Version 1
 * differs from other files of ours in three types:
 *
 * DateTime  INT64 with UINT_64: ticks * 4 + Kind. So the usual statistics bound the ticks.
 * decimal   BYTE_ARRAY, not annotated: a byte with the scale, plus 128 if the sign is set; then the
 *           magnitude, lowest byte first, in the fewest bytes (0 to 12). These do not sort by value, so the
 *           statistics have only the null count. The least and greatest value are in the chunk's own
 *           key-value metadata, as ToString() gives them, under PARQUET_LEAST_KEY and PARQUET_GREATEST_KEY.
 * string    BYTE_ARRAY of WTF-8, as in memory. It is annotated as STRING unless a value of that leaf,
 *           anywhere in the file, has half of a surrogate pair.
 *
 * A NaN keeps its sign and payload, and a zero its sign, as in any file of ours. Bounds leave out NaNs. */
#pragma once

#include "column/decimal.h"
#include "column/type.h"

#define PARQUET_MAGIC "PAR1"
enum {
    PARQUET_MAGIC_SIZE = 4,
    PARQUET_MAX_NESTING = 16, /* of arrays and maps in a column that we write */
};

/* The types of Thrift's compact protocol. A bool field has its value in its type. */
typedef enum ThriftType {
    THRIFT_STOP,
    THRIFT_TRUE,
    THRIFT_FALSE,
    THRIFT_I8,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
    THRIFT_UUID,
} ThriftType;

typedef enum PhysicalType {
    PHYSICAL_BOOLEAN,
    PHYSICAL_INT32,
    PHYSICAL_INT64,
    PHYSICAL_INT96,
    PHYSICAL_FLOAT,
    PHYSICAL_DOUBLE,
    PHYSICAL_BYTE_ARRAY,
    PHYSICAL_FIXED_LEN_BYTE_ARRAY,
} PhysicalType;

typedef enum ConvertedType {
    CONVERTED_NONE = -1, /* not in a file */
    CONVERTED_UTF8,
    CONVERTED_MAP,
    CONVERTED_MAP_KEY_VALUE,
    CONVERTED_LIST,
    CONVERTED_ENUM,
    CONVERTED_DECIMAL,
    CONVERTED_DATE,
    CONVERTED_TIME_MILLIS,
    CONVERTED_TIME_MICROS,
    CONVERTED_TIMESTAMP_MILLIS,
    CONVERTED_TIMESTAMP_MICROS,
    CONVERTED_UINT_8,
    CONVERTED_UINT_16,
    CONVERTED_UINT_32,
    CONVERTED_UINT_64,
    CONVERTED_INT_8,
    CONVERTED_INT_16,
    CONVERTED_INT_32,
    CONVERTED_INT_64,
    CONVERTED_JSON,
    CONVERTED_BSON,
    CONVERTED_INTERVAL,
} ConvertedType;

/* The fields of the union LogicalType. */
typedef enum LogicalType {
    LOGICAL_NONE, /* not in a file */
    LOGICAL_STRING,
    LOGICAL_MAP,
    LOGICAL_LIST,
    LOGICAL_ENUM,
    LOGICAL_DECIMAL,
    LOGICAL_DATE,
    LOGICAL_TIME,
    LOGICAL_TIMESTAMP,
    LOGICAL_INTEGER = 10,
    LOGICAL_UNKNOWN,
    LOGICAL_JSON,
    LOGICAL_BSON,
    LOGICAL_UUID,
    LOGICAL_FLOAT16,
    LOGICAL_VARIANT,
    LOGICAL_GEOMETRY,
    LOGICAL_GEOGRAPHY,
    LOGICAL_FILE,
} LogicalType;

/* The fields of the unions TimeUnit and ColumnOrder. */
typedef enum StoredUnit { UNIT_MILLIS = 1, UNIT_MICROS, UNIT_NANOS } StoredUnit;
typedef enum ColumnOrder { COLUMN_ORDER_TYPE = 1, COLUMN_ORDER_IEEE_754, COLUMN_ORDER_INT96 } ColumnOrder;

typedef enum Repetition { REPETITION_REQUIRED, REPETITION_OPTIONAL, REPETITION_REPEATED } Repetition;

typedef enum PageEncoding {
    PAGE_PLAIN,
    PAGE_PLAIN_DICTIONARY = 2,
    PAGE_RLE,
    PAGE_BIT_PACKED,
    PAGE_DELTA_BINARY_PACKED,
    PAGE_DELTA_LENGTH_BYTE_ARRAY,
    PAGE_DELTA_BYTE_ARRAY,
    PAGE_RLE_DICTIONARY,
    PAGE_BYTE_STREAM_SPLIT,
    PAGE_ALP,
} PageEncoding;

typedef enum PageCodec {
    CODEC_UNCOMPRESSED,
    CODEC_SNAPPY,
    CODEC_GZIP,
    CODEC_LZO,
    CODEC_BROTLI,
    CODEC_LZ4,
    CODEC_ZSTD,
    CODEC_LZ4_RAW,
} PageCodec;

typedef enum PageType { PAGE_TYPE_DATA, PAGE_TYPE_INDEX, PAGE_TYPE_DICTIONARY, PAGE_TYPE_DATA_V2 } PageType;

#define PARQUET_EXACT_KEY "usql.exact"
#define PARQUET_EXACT_VERSION "1"
#define PARQUET_TYPES_KEY "usql.types"
#define PARQUET_LEAST_KEY "usql.min"
#define PARQUET_GREATEST_KEY "usql.max"

static inline uint64_t exact_datetime_store(uint64_t value) { return value << 2 | datetime_kind(value); }
/* The caller checks that the ticks are valid. */
static inline uint64_t exact_datetime_load(uint64_t stored) { return datetime_make(stored >> 2, stored & 3); }

enum { EXACT_DECIMAL_SIGN = 128, EXACT_DECIMAL_MAX_BYTES = 13 };

/* The stored bytes, as a short string. */
static inline Str exact_decimal_store(const Str *value) {
    Decimal d = decimal_unpack(value);
    uint64_t head = d.scale | (d.negative ? EXACT_DECIMAL_SIGN : 0);
    uint64_t low = (uint64_t)d.magnitude << 8 | head, high = (uint64_t)(d.magnitude >> 56);
    uint64_t length = high ? 16 - __builtin_clzll(high) / 8 : 8 - __builtin_clzll(low | 1) / 8;
    return (Str){.words = {low, high | length << 56}};
}

/* False if these bytes are no decimal. */
static inline bool exact_decimal_load(const Str *stored, Str *value) {
    uint64_t low = stored->words[0], high = stored->words[1] << 8 >> 8, length = stored->words[1] >> 56;
    Decimal d = {(__uint128_t)high << 56 | low >> 8, low % EXACT_DECIMAL_SIGN, low & EXACT_DECIMAL_SIGN};
    *value = decimal_pack(d);
    return length >= 1 && length <= EXACT_DECIMAL_MAX_BYTES && d.scale <= DECIMAL_MAX_SCALE;
}
