/* The members of the numeric types and of bool. */
#include <float.h>
#include <math.h>

#include "expr/object.h"
#include "expr/parsing.h"

MAP1(is_nan, f64, u64, isnan(x) != 0)
MAP1(is_infinity, f64, u64, isinf(x) != 0)

/* clang-format off */
#define NUMBER(Class, T) \
    COMPARABLE_ROWS(Class, T), \
    FORMATTABLE_ROWS(Class, T), \
    NUMBER_PARSE_ROWS(Class, T)

#define INTEGER(Class, T, least, greatest) \
    NUMBER(Class, T), \
    {Class ".MinValue", STATIC_FIELD, T, .datum = (least)}, \
    {Class ".MaxValue", STATIC_FIELD, T, .datum = (int64_t)(greatest)}

#define REAL(Class, T, greatest, epsilon) \
    NUMBER(Class, T), \
    {Class ".MinValue", STATIC_FIELD, T, .real_datum = -(greatest)}, \
    {Class ".MaxValue", STATIC_FIELD, T, .real_datum = (greatest)}, \
    {Class ".Epsilon", STATIC_FIELD, T, .real_datum = (epsilon)}, \
    {Class ".NaN", STATIC_FIELD, T, .real_datum = NAN}, \
    {Class ".PositiveInfinity", STATIC_FIELD, T, .real_datum = INFINITY}, \
    {Class ".NegativeInfinity", STATIC_FIELD, T, .real_datum = -INFINITY}, \
    {Class ".IsNaN", STATIC_METHOD, TYPE_BOOL, {T}, .kernel = is_nan, .never_fails = true}, \
    {Class ".IsInfinity", STATIC_METHOD, TYPE_BOOL, {T}, .kernel = is_infinity, .never_fails = true}
/* clang-format on */

const Builtin number_builtins[] = {
    INTEGER("SByte", TYPE_SBYTE, INT8_MIN, INT8_MAX),
    INTEGER("Byte", TYPE_BYTE, 0, UINT8_MAX),
    INTEGER("Int16", TYPE_SHORT, INT16_MIN, INT16_MAX),
    INTEGER("UInt16", TYPE_USHORT, 0, UINT16_MAX),
    INTEGER("Int32", TYPE_INT, INT32_MIN, INT32_MAX),
    INTEGER("UInt32", TYPE_UINT, 0, UINT32_MAX),
    INTEGER("Int64", TYPE_LONG, INT64_MIN, INT64_MAX),
    INTEGER("UInt64", TYPE_ULONG, 0, UINT64_MAX),
    REAL("Single", TYPE_FLOAT, FLT_MAX, FLT_TRUE_MIN),
    REAL("Double", TYPE_DOUBLE, DBL_MAX, DBL_TRUE_MIN),
    COMPARABLE_ROWS("Boolean", TYPE_BOOL),
    PLAIN_PARSE_ROWS("Boolean", TYPE_BOOL),
    {0},
};
