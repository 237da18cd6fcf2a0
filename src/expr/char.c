/* System.Char. */
#include <utf8proc.h>

#include "expr/object.h"
#include "expr/parsing.h"
#include "expr/text.h"

/* Sets of Unicode categories. */
#define CATEGORY(name) (1 << UTF8PROC_CATEGORY_##name)
#define LETTERS (CATEGORY(LU) | CATEGORY(LL) | CATEGORY(LT) | CATEGORY(LM) | CATEGORY(LO))
#define PUNCTUATION \
    (CATEGORY(PC) | CATEGORY(PD) | CATEGORY(PS) | CATEGORY(PE) | CATEGORY(PI) | CATEGORY(PF) | CATEGORY(PO))

MAP1(in_categories, i64, i64, call->builtin->datum >> utf8proc_category((int32_t)x) & 1)
MAP1(is_space, i64, i64, point_is_space((int32_t)x))
MAP1(change_case, i64, i64, point_in_case((int32_t)x, call->builtin->datum))

/* Of a string and an index. With no categories, it tests for white space. A pair that starts there has the
 * category of its character, for all but IsSurrogate. */
ROW_KERNEL(test_at) {
    Text text = arg_text(call, 0, i);
    size_t begin = text_skip(text, 0, arg_i64(call, 1, i));
    if (begin >= text.size) return call_error(call, i, "is outside its string");
    int64_t categories = call->builtin->datum;
    size_t end = MIN(text_skip(text, begin, categories == CATEGORY(CS) ? 1 : 2), text.size);
    Str part = text_slice(text, begin, end, call->text);
    const char *at = str_bytes(&part);
    int32_t point = point_read(&at, at + str_length(&part));
    out->i64[i] = categories ? categories >> utf8proc_category(point) & 1 : point_is_space(point);
    return STATUS_OK;
}

/* clang-format off */
#define TESTS(name, function, categories) \
    {name, STATIC_METHOD, TYPE_BOOL, {TYPE_CHAR}, function, .datum = (categories), .never_fails = true}, \
    {name, STATIC_METHOD, TYPE_BOOL, {TYPE_STRING, TYPE_INT}, test_at, .datum = (categories)}
/* clang-format on */
#define TEST(name, categories) TESTS(name, in_categories, categories)
#define CASE(name, upper) \
    { name, STATIC_METHOD, TYPE_CHAR, {TYPE_CHAR}, change_case, .datum = (upper), .never_fails = true }

const Builtin char_builtins[] = {
    COMPARABLE_ROWS("Char", TYPE_CHAR),
    {"Char.MinValue", STATIC_FIELD, TYPE_CHAR, .datum = 0},
    {"Char.MaxValue", STATIC_FIELD, TYPE_CHAR, .datum = UINT16_MAX},
    PLAIN_PARSE_ROWS("Char", TYPE_CHAR),
    TESTS("Char.IsWhiteSpace", is_space, 0),
    TEST("Char.IsDigit", CATEGORY(ND)),
    TEST("Char.IsLetter", LETTERS),
    TEST("Char.IsLetterOrDigit", LETTERS | CATEGORY(ND)),
    TEST("Char.IsUpper", CATEGORY(LU)),
    TEST("Char.IsLower", CATEGORY(LL)),
    TEST("Char.IsPunctuation", PUNCTUATION),
    TEST("Char.IsSurrogate", CATEGORY(CS)),
    TEST("Char.IsControl", CATEGORY(CC)),
    TEST("Char.IsNumber", CATEGORY(ND) | CATEGORY(NL) | CATEGORY(NO)),
    TEST("Char.IsSymbol", CATEGORY(SM) | CATEGORY(SC) | CATEGORY(SK) | CATEGORY(SO)),
    CASE("Char.ToUpper", true),
    CASE("Char.ToUpperInvariant", true),
    CASE("Char.ToLower", false),
    CASE("Char.ToLowerInvariant", false),
    {0},
};
