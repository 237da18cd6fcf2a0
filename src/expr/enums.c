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
#define SPLIT(name, value) \
    { "StringSplitOptions." name, STATIC_FIELD, TYPE_SPLIT_OPTIONS, .datum = (value) }
#define NUMBER(name, value) \
    { "NumberStyles." name, STATIC_FIELD, TYPE_NUMBER_STYLES, .datum = (value) }
#define REGEX(name, value) \
    { "RegexOptions." name, STATIC_FIELD, TYPE_REGEX_OPTIONS, .datum = (value) }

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
    STYLE("AllowLeadingWhite", STYLE_ALLOW_LEADING_WHITE),
    STYLE("AllowTrailingWhite", STYLE_ALLOW_TRAILING_WHITE),
    STYLE("AllowInnerWhite", STYLE_ALLOW_INNER_WHITE),
    STYLE("NoCurrentDateDefault", STYLE_NO_CURRENT_DATE),
    STYLE("RoundtripKind", STYLE_ROUNDTRIP_KIND),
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
    SPLIT("None", 0),
    SPLIT("RemoveEmptyEntries", SPLIT_REMOVE_EMPTY),
    SPLIT("TrimEntries", SPLIT_TRIM),
    NUMBER("None", 0),
    NUMBER("AllowLeadingWhite", ALLOW_LEADING_WHITE),
    NUMBER("AllowTrailingWhite", ALLOW_TRAILING_WHITE),
    NUMBER("AllowLeadingSign", ALLOW_LEADING_SIGN),
    NUMBER("AllowTrailingSign", ALLOW_TRAILING_SIGN),
    NUMBER("AllowParentheses", ALLOW_PARENTHESES),
    NUMBER("AllowDecimalPoint", ALLOW_POINT),
    NUMBER("AllowThousands", ALLOW_THOUSANDS),
    NUMBER("AllowExponent", ALLOW_EXPONENT),
    NUMBER("AllowCurrencySymbol", ALLOW_CURRENCY),
    NUMBER("AllowHexSpecifier", ALLOW_HEX),
    NUMBER("Integer", STYLES_INTEGER),
    NUMBER("HexNumber", STYLES_HEX),
    NUMBER("Float", STYLES_FLOAT),
    NUMBER("Number", STYLES_NUMBER),
    NUMBER("Currency", STYLES_CURRENCY),
    NUMBER("Any", STYLES_ANY),
    REGEX("None", 0),
    REGEX("IgnoreCase", REGEX_IGNORE_CASE),
    REGEX("Multiline", REGEX_MULTILINE),
    REGEX("ExplicitCapture", REGEX_EXPLICIT_CAPTURE),
    REGEX("Compiled", REGEX_COMPILED),
    REGEX("Singleline", REGEX_SINGLELINE),
    REGEX("IgnorePatternWhitespace", REGEX_IGNORE_WHITE_SPACE),
    REGEX("CultureInvariant", REGEX_CULTURE_INVARIANT),
    {"CultureInfo.CurrentCulture", STATIC_FIELD, TYPE_CULTURE, .datum = 0},
    {"CultureInfo.InvariantCulture", STATIC_FIELD, TYPE_CULTURE, .datum = 0},
    {0},
};
