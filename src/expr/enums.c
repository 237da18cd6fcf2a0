/* The members of enums, and the one culture. */
#include "expr/enums.h"

#include "expr/builtin.h"

#define DAY(name, value) \
    { "DayOfWeek." name, STATIC_FIELD, TYPE_DAY_OF_WEEK, .datum = (value) }
#define KIND(name, value) \
    { "DateTimeKind." name, STATIC_FIELD, TYPE_DATETIME_KIND, .datum = (value) }
#define STYLE(name, value) \
    { "DateTimeStyles." name, STATIC_FIELD, TYPE_DATETIME_STYLES, .datum = (value) }
#define ROUNDING(name, value) \
    { "MidpointRounding." name, STATIC_FIELD, TYPE_MIDPOINT_ROUNDING, .datum = (value) }
#define COMPARISON(name, value) \
    { "StringComparison." name, STATIC_FIELD, TYPE_STRING_COMPARISON, .datum = (value) }

const Builtin enum_builtins[] = {
    DAY("Sunday", 0),
    DAY("Monday", 1),
    DAY("Tuesday", 2),
    DAY("Wednesday", 3),
    DAY("Thursday", 4),
    DAY("Friday", 5),
    DAY("Saturday", 6),
    KIND("Unspecified", KIND_UNSPECIFIED),
    KIND("Utc", KIND_UTC),
    KIND("Local", KIND_LOCAL),
    STYLE("None", 0),
    STYLE("AllowWhiteSpaces", STYLE_ALLOW_WHITE_SPACES),
    STYLE("AdjustToUniversal", STYLE_ADJUST_TO_UNIVERSAL),
    STYLE("AssumeLocal", STYLE_ASSUME_LOCAL),
    STYLE("AssumeUniversal", STYLE_ASSUME_UNIVERSAL),
    ROUNDING("ToEven", ROUND_TO_EVEN),
    ROUNDING("AwayFromZero", ROUND_AWAY_FROM_ZERO),
    ROUNDING("ToZero", ROUND_TO_ZERO),
    ROUNDING("ToNegativeInfinity", ROUND_DOWN),
    ROUNDING("ToPositiveInfinity", ROUND_UP),
    COMPARISON("CurrentCulture", 0),
    COMPARISON("CurrentCultureIgnoreCase", 1),
    COMPARISON("InvariantCulture", 2),
    COMPARISON("InvariantCultureIgnoreCase", 3),
    COMPARISON("Ordinal", 4),
    COMPARISON("OrdinalIgnoreCase", 5),
    {"CultureInfo.InvariantCulture", STATIC_FIELD, TYPE_CULTURE, .datum = 0},
    {0},
};
