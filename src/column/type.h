/* The types of values, and how each is held in memory. */
#pragma once

#include "base/common.h"

typedef enum TypeId {
    TYPE_NONE, /* holds nothing: the literal `null`, or a column that no later step reads */
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SBYTE,
    TYPE_BYTE,
    TYPE_SHORT,
    TYPE_USHORT,
    TYPE_INT,
    TYPE_UINT,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_DATETIME,
    TYPE_DECIMAL, /* see decimal.h */
    TYPE_GUID,    /* its 16 bytes, in the order of its text, which is the order of CompareTo */
    TYPE_STRING,  /* from here on to TYPE_TIMESPAN, reference types */
    TYPE_BYTES,
    TYPE_ARRAY,     /* SQL.ARRAY<T>. See collection.h for collections, and shape.h for their parts */
    TYPE_MAP,       /* SQL.MAP<K, V> */
    TYPE_USER,      /* a user-defined class or struct, as the bytes that its formatter writes */
    TYPE_STRUCT,    /* Spark SQL's: named fields, held as a tuple is */
    TYPE_CLR_ARRAY, /* T[]. From here on, types that can occur only inside an expression */
    TYPE_SEQUENCE,  /* IEnumerable<T> */
    TYPE_TUPLE,
    TYPE_PAIR, /* KeyValuePair<K, V> */
    TYPE_DICTIONARY,
    TYPE_REGEX, /* see expr/regex.h for these four */
    TYPE_MATCH,
    TYPE_GROUPS,
    TYPE_GROUP,
    TYPE_ENCODING, /* its name */
    TYPE_RANDOM,
    TYPE_TIMESPAN,
    TYPE_CULTURE,     /* a CultureInfo, which can only be the invariant one */
    TYPE_DAY_OF_WEEK, /* from here on, enums, held as an int is */
    TYPE_DATETIME_KIND,
    TYPE_DATETIME_STYLES,
    TYPE_MIDPOINT_ROUNDING,
    TYPE_STRING_COMPARISON,
    TYPE_SPLIT_OPTIONS,
    TYPE_NUMBER_STYLES,
    TYPE_REGEX_OPTIONS,
    TYPE_COUNT
} TypeId;

/* Every value but a string takes one 64-bit word, so that code which only moves, hashes or matches values
 * has two cases. Stored and shuffled blocks narrow the words again. */
typedef enum Storage {
    STORAGE_NONE,
    STORAGE_SIGNED,   /* i64, extended from the type's own width; bool is 0 or 1 */
    STORAGE_UNSIGNED, /* u64: ulong alone */
    STORAGE_REAL,     /* f64; a float is held as the double of the same value */
    STORAGE_DATETIME, /* u64: ticks, with the Kind in the top two bits */
    STORAGE_STRING,   /* str: text, or the bytes of any value that is no word */
} Storage;

typedef struct TypeInfo {
    const char *name;        /* as C# spells it */
    const char *system_name; /* in the namespace System */
    Storage storage;
    uint8_t bits; /* the width of a number, a char or an enum, else 0 */
    bool is_signed;
} TypeInfo;

extern const TypeInfo type_table[TYPE_COUNT];

/* `nullable` is always set for TYPE_NONE and for a reference type, but for a user's struct. */
typedef struct Type {
    TypeId id;
    bool nullable;
    uint32_t shape; /* the parts of a generic type, a mark of Spark SQL's, or 0: see shape.h */
} Type;

static inline bool type_is_reference(TypeId id) { return id >= TYPE_STRING && id < TYPE_TIMESPAN; }
static inline Type type_of(TypeId id) { return (Type){id, type_is_reference(id) || id == TYPE_NONE, 0}; }
static inline Type type_nullable(Type type) { return (Type){type.id, true, type.shape}; }
static inline bool type_equal(Type a, Type b) {
    return a.id == b.id && a.nullable == b.nullable && a.shape == b.shape;
}

static inline Storage type_storage(TypeId id) { return type_table[id].storage; }
static inline bool holds_text(TypeId id) { return type_storage(id) == STORAGE_STRING; }
static inline bool type_is_integer(TypeId id) { return id >= TYPE_SBYTE && id <= TYPE_ULONG; }
static inline bool type_is_real(TypeId id) { return id == TYPE_FLOAT || id == TYPE_DOUBLE; }
static inline bool type_is_number(TypeId id) {
    return type_is_integer(id) || type_is_real(id) || id == TYPE_DECIMAL;
}
static inline bool type_is_column(TypeId id) { return id > TYPE_NONE && id < TYPE_CLR_ARRAY; }
static inline bool type_is_comparable(TypeId id) { return id > TYPE_NONE && id < TYPE_ARRAY; }
static inline bool type_is_enum(TypeId id) { return id >= TYPE_DAY_OF_WEEK && id < TYPE_COUNT; }

/* The range of an integer type or of char. */
static inline uint64_t type_greatest(TypeId id) {
    return UINT64_MAX >> (64 - type_table[id].bits + type_table[id].is_signed);
}
static inline int64_t type_least(TypeId id) {
    return type_table[id].is_signed ? -(int64_t)type_greatest(id) - 1 : 0;
}

/* As a script spells it: "int?". It is in shape.c, since it names a generic type's parts too. */
typedef struct TypeName {
    char text[128];
} TypeName;
TypeName type_name(Type type);

/* DateTime has .NET's own layout. A tick is 100 ns, and tick 0 is the start of the year 1. */
enum { DATETIME_KIND_SHIFT = 62 };
typedef enum DateTimeKind { KIND_UNSPECIFIED, KIND_UTC, KIND_LOCAL } DateTimeKind;

static inline int64_t datetime_ticks(uint64_t value) {
    return (int64_t)(value & (((uint64_t)1 << DATETIME_KIND_SHIFT) - 1));
}
static inline DateTimeKind datetime_kind(uint64_t value) { return value >> DATETIME_KIND_SHIFT; }
static inline uint64_t datetime_make(int64_t ticks, DateTimeKind kind) {
    return (uint64_t)ticks | (uint64_t)kind << DATETIME_KIND_SHIFT;
}
