/* The bridge to .NET, with no binder: what Roslyn is asked, and values that cross. */
#include <stdlib.h>
#include <unistd.h>

#include "column/decimal.h"
#include "column/map.h"
#include "column/shape.h"
#include "dotnet/compiler.h"
#include "dotnet/places.h"
#include "dotnet/runtime.h"
#include "expr/user_call.h"
#include "unit.h"

static Arena arena;

static DotnetCompiler *new_compiler(void) {
    Status status = find_parts(&(const char *){NULL});
    bool has_dotnet = !status.error;
    status_free(status);
    if (!has_dotnet) skip();
    return dotnet_compiler(&(DotnetOptions){0}, &arena);
}

static DotnetType type_of_text(DotnetCompiler *compiler, const char *expression) {
    const char *usings[] = {"No.Such.Name", "io = System.Text", "io = System.IO"};
    DotnetSnippet snippet = {{COUNT_OF(usings), usings},      1,         NULL, 1,
                             &(DotnetParam){"class", "int?"}, expression};
    DotnetType type;
    assert_ok(dotnet_type_of(compiler, &snippet, &type));
    return type;
}

TEST(types_are_described) {
    static const struct {
        const char *expression, *name;
        TypeId id;
        bool nullable;
        size_t part_count;
    } rows[] = {
        {"@class + 1L", "long?", TYPE_LONG, true},
        {"io.Path.GetFileName(\"a\")", "string", TYPE_STRING, true},
        {"Guid.Empty", "global::System.Guid", TYPE_GUID},
        {"new byte[1]", "byte[]", TYPE_BYTES, true},
        {"new SqlMap<int, string>()", "global::Microsoft.Analytics.Types.Sql.SqlMap<int, string>", TYPE_MAP,
         true, 2},
        {"new List<int>()", "global::System.Collections.Generic.List<int>", TYPE_SEQUENCE, true, 1},
        {"typeof(int)", "global::System.Type", TYPE_NONE, true},
        {"new[] { new { A = 1 } }", NULL, TYPE_CLR_ARRAY, true, 1},
        {"null", NULL, TYPE_NONE, true},
        {"x => x", NULL, TYPE_NONE, true},
        {"GC.Collect()", NULL},
    };
    DotnetCompiler *compiler = new_compiler();
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        DotnetType type = type_of_text(compiler, rows[i].expression);
        assert_string_equal(type.name ? type.name : "none", rows[i].name ? rows[i].name : "none");
        assert_int_equal(type.id, rows[i].id);
        assert_int_equal(type.nullable, rows[i].nullable);
        assert_int_equal(type.part_count, rows[i].part_count);
    }
    DotnetType type;
    assert_ok(dotnet_type_named(compiler, &(DotnetScope){0}, "IAggregate<int, string, double>", 1, &type));
    assert_string_equal(type.operator_class, "IAggregate");
    assert_int_equal(type.part_count, 3);
    assert_int_equal(type.parts[2].id, TYPE_DOUBLE);
}

/* The second answer comes from the cache, and is placed by the second's marks. */
TEST(errors_are_placed_at_marks) {
    DotnetCompiler *compiler = new_compiler();
    for (SourcePos pos = 20; pos < 22; pos++) {
        Buffer text = {0};
        buffer_printf(&text, "\"ééé\" + ");
        dotnet_mark(&text, pos);
        buffer_printf(&text, "z+");
        dotnet_mark(&text, 99);
        buffer_printf(&text, "1");
        Status status =
            dotnet_type_of(compiler, &(DotnetSnippet){.pos = 5, .expression = text.bytes}, &(DotnetType){0});
        assert_non_null(status.error);
        assert_int_equal(status.error->pos, pos);
        assert_non_null(strstr(status.error->message, "'z'"));
        status_free(status);
        buffer_free(&text);
    }
}

typedef struct Crossing {
    const char *type, *value; /* in C# */
    TypeId id;
    Value held;
} Crossing;

static Value text_of(const char *bytes, size_t size) {
    return (Value){.str = str_keep(str_view(bytes, size), &arena)};
}
#define TEXT(literal) text_of(literal, sizeof(literal) - 1)

static Vector vector_of(TypeId type, const Value *values, size_t count) {
    Vector vector = vector_new(type, count, &arena);
    vector.nulls = ARENA_NEW(&arena, uint8_t, count);
    for (size_t i = 0; i < count; i++) vector_set(&vector, i, values[i]);
    return vector;
}

static Value array_of(Vector items, size_t count) {
    Value array = {0};
    assert_ok(array_pack(&items, 0, count, &arena, &array.str));
    return array;
}

static Value map_of(Vector keys, Vector values, size_t count) {
    Value map = {0};
    assert_ok(map_pack(&keys, &values, 0, count, &arena, &arena, &map.str));
    return map;
}

static Value evaluate(uint32_t function, TypeId result, Expr *argument) {
    Expr *call = expr_user_call(&arena, 1, function, type_of(result), &argument, argument != NULL);
    Vector out;
    assert_ok(expr_evaluate(call, &(Batch){.rows = 3}, &arena, &out));
    return vector_get(&out, 2);
}

static void load(DotnetCompiler *compiler) {
    DotnetProgram program;
    assert_ok(dotnet_finish(compiler, false, &program));
    assert_ok(dotnet_load(program.bytes, "/tmp", true));
}

static void assert_same(TypeId id, Value a, Value b) {
    assert_int_equal(a.is_null, b.is_null);
    assert_true(holds_text(id) ? str_equal(&a.str, &b.str) : a.u64 == b.u64);
}

/* C# writes each value, and also reads the engine's own and writes that. */
TEST(values_cross_both_ways) {
    Value null = {.is_null = true};
    Vector texts = vector_of(TYPE_STRING, (Value[]){TEXT("longer than fifteen bytes"), TEXT("b")}, 2);
    Vector numbers = vector_of(TYPE_INT, (Value[]){{.i64 = -1}, null}, 2);
    char *long_text = memset(arena_bytes(&arena, 303), 'x', 303);
    memcpy(long_text + 300, (char[]){'\xED', '\xB0', '\x80'}, 3);
    const Crossing rows[] = {
        {"bool", "true", TYPE_BOOL, {.i64 = 1}},
        {"char", "'\\uFFFF'", TYPE_CHAR, {.i64 = 0xFFFF}},
        {"sbyte", "-128", TYPE_SBYTE, {.i64 = -128}},
        {"short?", "-2", TYPE_SHORT, {.i64 = -2}},
        {"uint", "uint.MaxValue", TYPE_UINT, {.i64 = UINT32_MAX}},
        {"ulong", "ulong.MaxValue", TYPE_ULONG, {.u64 = UINT64_MAX}},
        {"float", "0.1f", TYPE_FLOAT, {.f64 = 0.1F}},
        {"DayOfWeek", "DayOfWeek.Friday", TYPE_DAY_OF_WEEK, {.i64 = 5}},
        {"DateTime",
         "new DateTime(7, DateTimeKind.Local)",
         TYPE_DATETIME,
         {.u64 = datetime_make(7, KIND_LOCAL)}},
        {"decimal",
         "-7.9228162514264337593543950335m",
         TYPE_DECIMAL,
         {.str = decimal_pack((Decimal){DECIMAL_GREATEST, 28, true})}},
        {"decimal?", "null", TYPE_DECIMAL, null},
        {"Guid", "new Guid(\"30313233-3435-3637-3839-616263646566\")", TYPE_GUID, TEXT("0123456789abcdef")},
        {"string", "\"\"", TYPE_STRING, TEXT("")},
        {"string", "\"12345678\"", TYPE_STRING, TEXT("12345678")},
        {"string", "\"a\\uD83Dé😀\\0\"", TYPE_STRING, TEXT("a\xED\xA0\xBDé😀\0")},
        {"string", "new string('x', 300) + '\\uDC00'", TYPE_STRING, text_of(long_text, 303)},
        {"string", "null", TYPE_STRING, null},
        {"byte[]", "new byte[] { 255, 0 }", TYPE_BYTES, TEXT("\xFF\0")},
        {"SqlArray<int?>", "new SqlArray<int?>(new int?[] { -1, null })", TYPE_ARRAY, array_of(numbers, 2)},
        {"IEnumerable<string[]>", "new[] { new[] { \"longer than fifteen bytes\", \"b\" } }", TYPE_SEQUENCE,
         array_of(vector_of(TYPE_ARRAY, (Value[]){array_of(texts, 2)}, 1), 1)},
        {"SqlMap<string, int?>",
         "new SqlMap<string, int?> { { \"longer than fifteen bytes\", -1 }, { \"b\", null } }", TYPE_MAP,
         map_of(texts, numbers, 2)},
        {"SqlMap<string, int?>", "new SqlMap<string, int?>()", TYPE_MAP, map_of(texts, numbers, 0)},
    };
    DotnetCompiler *compiler = new_compiler();
    uint32_t made[COUNT_OF(rows)], copied[COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *type = rows[i].type;
        made[i] =
            dotnet_add_function(compiler, &(DotnetSnippet){.expression = rows[i].value, .result = type});
        copied[i] = dotnet_add_function(
            compiler, &(DotnetSnippet){{0}, 1, NULL, 1, &(DotnetParam){"x", type}, "x", type});
    }
    load(compiler);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        TypeId id = rows[i].id;
        Expr *given = expr_constant(&arena, 1, type_nullable(type_of(id)), rows[i].held);
        assert_same(id, evaluate(made[i], id, NULL), rows[i].held);
        assert_same(id, evaluate(copied[i], id, given), rows[i].held);
    }
    dotnet_unload();
}

TEST(a_call_runs_for_each_row_and_never_at_compile_time) {
    DotnetCompiler *compiler = new_compiler();
    uint32_t count = dotnet_add_function(
        compiler, &(DotnetSnippet){.members = "static int n;", .expression = "++n", .result = "int"});
    Status status = expr_evaluate(expr_user_call(&arena, 1, count, type_of(TYPE_INT), NULL, 0),
                                  &(Batch){.rows = 1}, &arena, &(Vector){0});
    assert_non_null(status.error);
    status_free(status);
    load(compiler);
    assert_int_equal(evaluate(count, TYPE_INT, NULL).i64, 3);
    dotnet_unload();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_are_described),
        cmocka_unit_test(errors_are_placed_at_marks),
        cmocka_unit_test(values_cross_both_ways),
        cmocka_unit_test(a_call_runs_for_each_row_and_never_at_compile_time),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    dotnet_unload();
    arena_free(&arena);
    return failures;
}
