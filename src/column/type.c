#include "column/type.h"

#define ENUM(name) \
    { name, name, STORAGE_SIGNED, .bits = 32, .is_signed = true }

const TypeInfo type_table[TYPE_COUNT] = {
    [TYPE_NONE] = {"null", "", .storage = STORAGE_NONE},
    [TYPE_BOOL] = {"bool", "Boolean", .storage = STORAGE_SIGNED},
    [TYPE_CHAR] = {"char", "Char", STORAGE_SIGNED, .bits = 16},
    [TYPE_SBYTE] = {"sbyte", "SByte", STORAGE_SIGNED, .bits = 8, .is_signed = true},
    [TYPE_BYTE] = {"byte", "Byte", STORAGE_SIGNED, .bits = 8},
    [TYPE_SHORT] = {"short", "Int16", STORAGE_SIGNED, .bits = 16, .is_signed = true},
    [TYPE_USHORT] = {"ushort", "UInt16", STORAGE_SIGNED, .bits = 16},
    [TYPE_INT] = {"int", "Int32", STORAGE_SIGNED, .bits = 32, .is_signed = true},
    [TYPE_UINT] = {"uint", "UInt32", STORAGE_SIGNED, .bits = 32},
    [TYPE_LONG] = {"long", "Int64", STORAGE_SIGNED, .bits = 64, .is_signed = true},
    [TYPE_ULONG] = {"ulong", "UInt64", STORAGE_UNSIGNED, .bits = 64},
    [TYPE_FLOAT] = {"float", "Single", STORAGE_REAL, .bits = 32, .is_signed = true},
    [TYPE_DOUBLE] = {"double", "Double", STORAGE_REAL, .bits = 64, .is_signed = true},
    [TYPE_DATETIME] = {"DateTime", "DateTime", .storage = STORAGE_DATETIME},
    [TYPE_DECIMAL] = {"decimal", "Decimal", .storage = STORAGE_STRING},
    [TYPE_GUID] = {"Guid", "Guid", .storage = STORAGE_STRING},
    [TYPE_BYTES] = {"byte[]", "Byte[]", .storage = STORAGE_STRING},
    [TYPE_ARRAY] = {"SQL.ARRAY", "SqlArray", .storage = STORAGE_STRING},
    [TYPE_MAP] = {"SQL.MAP", "SqlMap", .storage = STORAGE_STRING},
    [TYPE_CLR_ARRAY] = {"[]", "Array", .storage = STORAGE_STRING},
    [TYPE_SEQUENCE] = {"IEnumerable", "IEnumerable", .storage = STORAGE_STRING},
    [TYPE_STRING] = {"string", "String", .storage = STORAGE_STRING},
    [TYPE_TIMESPAN] = {"TimeSpan", "TimeSpan", .storage = STORAGE_SIGNED},
    [TYPE_CULTURE] = {"CultureInfo", "CultureInfo", .storage = STORAGE_SIGNED},
    [TYPE_DAY_OF_WEEK] = ENUM("DayOfWeek"),
    [TYPE_DATETIME_KIND] = ENUM("DateTimeKind"),
    [TYPE_DATETIME_STYLES] = ENUM("DateTimeStyles"),
    [TYPE_MIDPOINT_ROUNDING] = ENUM("MidpointRounding"),
    [TYPE_STRING_COMPARISON] = ENUM("StringComparison"),
};
