#include "syntax/lexer.h"
#include "unit.h"

static Arena arena;

static Token first_token(const char *text) {
    Lexer lexer = {&(Script){"test", text, strlen(text)}, &arena};
    return text[0] == '[' ? lex_quoted_name(&lexer, 0) : lex_token(&lexer, 0);
}

TEST(integers_take_the_first_type_that_holds_them) {
    static const struct {
        const char *text;
        TypeId type;
        uint64_t value;
    } cases[] = {
        {"010", TYPE_INT, 10},
        {"2147483648", TYPE_UINT, 2147483648},
        {"4294967296", TYPE_LONG, 4294967296},
        {"0xFFFFFFFFFFFFFFFF", TYPE_ULONG, UINT64_MAX},
        {"0x1d", TYPE_INT, 29},
        {"1_0u", TYPE_UINT, 10},
        {"0b11L", TYPE_LONG, 3},
        {"7Lu", TYPE_ULONG, 7},
        {"1.ToString()", TYPE_INT, 1},
        {"'\\u00e9'", TYPE_CHAR, 0xE9},
        {"'\\0'", TYPE_CHAR, 0},
        {"'語'", TYPE_CHAR, 0x8A9E},
        {"'\\''", TYPE_CHAR, '\''},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Literal literal = first_token(cases[i].text).literal;
        assert_int_equal(literal.type, cases[i].type);
        assert_int_equal(literal.value.u64, cases[i].value);
    }
}

TEST(reals_round_once_to_their_type) {
    assert_true(first_token(".5e+1").literal.value.f64 == 5.0);
    assert_int_equal(first_token("2d").literal.type, TYPE_DOUBLE);
    assert_int_equal(first_token("0.1F").literal.type, TYPE_FLOAT);
    assert_true(first_token("0.1f").literal.value.f64 == 0.1f);
}

TEST(strings_are_unescaped) {
    static const char *const cases[][2] = {
        {"\"a\\t\\\"\\\\\\x21\"", "a\t\"\\!"},
        {"\"\\uD83D\\uDE00\\U0001F600\"", "😀😀"},
        {"\"\\uD83D\"", "\xED\xA0\xBD"},
        {"@\"C:\\x \"\"q\"\"\n\"", "C:\\x \"q\"\n"},
        {"@\"\"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Str got = first_token(cases[i][0]).literal.value.str,
            wanted = str_view(cases[i][1], strlen(cases[i][1]));
        assert_true(str_equal(&got, &wanted));
    }
}

TEST(words_and_mistakes) {
    static const struct {
        const char *source;
        TokenKind kind;
        const char *text; /* or a part of the message */
    } cases[] = {
        {"SKU", TOKEN_KEYWORD, "SKU"},
        {"event", TOKEN_KEYWORD, "event"},
        {"ID", TOKEN_NAME, "ID"},
        {"NET_SUM", TOKEN_NAME, "NET_SUM"},
        {"größe2", TOKEN_NAME, "größe2"},
        {"[a]]b c]", TOKEN_NAME, "a]b c"},
        {"@OUTPUT", TOKEN_VARIABLE, "@OUTPUT"},
        {"/* \xFF */ // \xFE\r\xC2\xA0x", TOKEN_NAME, "x"},
        {"\xFF", TOKEN_INVALID, "UTF-8"},
        {"\"\xFF\"", TOKEN_INVALID, "UTF-8"},
        {"/* x", TOKEN_INVALID, "closing"},
        {"\"a\nb\"", TOKEN_INVALID, "closing"},
        {"\"a\\", TOKEN_INVALID, "closing"},
        {"[a", TOKEN_INVALID, "closing"},
        {"\"\\d\"", TOKEN_INVALID, "escape"},
        {"'ab'", TOKEN_INVALID, "write \"ab\""},
        {"1e999", TOKEN_INVALID, "too large"},
        {"18446744073709551616", TOKEN_INVALID, "too large"},
        {"12x", TOKEN_INVALID, "not a valid"},
        {"1e29m", TOKEN_INVALID, "too large for decimal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Token token = first_token(cases[i].source);
        assert_int_equal(token.kind, cases[i].kind);
        if (token.kind == TOKEN_INVALID)
            assert_non_null(strstr(token.text, cases[i].text));
        else
            assert_string_equal(token.text, cases[i].text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_take_the_first_type_that_holds_them),
        cmocka_unit_test(reals_round_once_to_their_type),
        cmocka_unit_test(strings_are_unescaped),
        cmocka_unit_test(words_and_mistakes),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failed;
}
