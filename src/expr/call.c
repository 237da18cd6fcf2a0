/* The driver: deals with nulls and constants for every kernel. */
#include <stdarg.h>
#include <stdio.h>

#include "column/collection.h"
#include "expr/kernel.h"
#include "expr/object.h"

static bool has_receiver(const Builtin *builtin) {
    return builtin->form == METHOD || builtin->form == PROPERTY;
}

/* As a script names it: "Substring", "Math.Abs", "new DateTime". */
static void append_name(const Builtin *builtin, Buffer *out) {
    const char *member = builtin_member(builtin);
    if (strcmp(member, "new") == 0)
        buffer_printf(out, "new %.*s", (int)strcspn(builtin->name, "."), builtin->name);
    else
        buffer_printf(out, "%s", has_receiver(builtin) ? member : builtin->name);
}

Quoted arg_shown(const Call *call, size_t a, size_t i) {
    const Vector *arg = &call->args[a];
    Quoted shown = {"null"};
    if (arg_is_null(call, a, i)) return shown;
    if (arg->type == TYPE_STRING) {
        const Str *s = arg_str(call, a, i);
        return quote_value(str_bytes(s), str_length(s));
    }
    if (type_is_reference(arg->type) || arg->type == TYPE_CULTURE) return (Quoted){"..."};
    Buffer text = {0};
    status_free(value_print(arg->type, arg_value(call, a, i), "", 0, &text));
    if (arg->type == TYPE_CHAR)
        shown = quote_value(text.bytes, text.size);
    else
        snprintf(shown.text, sizeof shown.text, "%.*s", (int)text.size, text.bytes);
    buffer_free(&text);
    return shown;
}

static void append_call(const Call *call, size_t i, Buffer *out) {
    const Builtin *builtin = call->builtin;
    if (builtin->form == OPERATOR && call->arg_count == 2) {
        buffer_printf(out, "%s %s %s", arg_shown(call, 0, i).text, builtin->name, arg_shown(call, 1, i).text);
        return;
    }
    if (strcmp(builtin_member(builtin), "[]") == 0) {
        buffer_printf(out, "the index %s", arg_shown(call, 1, i).text);
        return;
    }
    append_name(builtin, out);
    size_t first = has_receiver(builtin);
    buffer_printf(out, "(");
    for (size_t a = first; a < call->arg_count - builtin->reads_clock; a++)
        buffer_printf(out, "%s%s", a > first ? ", " : "", arg_shown(call, a, i).text);
    buffer_printf(out, ")");
}

Status call_error(const Call *call, size_t i, const char *problem, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, problem);
    vsnprintf(cause, sizeof cause, problem, arguments);
    va_end(arguments);
    Buffer text = {0};
    append_call(call, i, &text);
    Status status = run_error("%.500s %s", text.bytes, cause);
    buffer_free(&text);
    return status;
}

static Status null_error(const Call *call, size_t a, size_t i) {
    const Builtin *builtin = call->builtin;
    const char *type = type_table[call->args[a].type].name;
    if (builtin->form == OPERATOR && type_is_reference(call->args[a].type))
        return status_hint(
            run_error("cannot use a null %s", call->args[a].type == TYPE_CLR_ARRAY ? "array" : type),
            "test the value against null first");
    if (builtin->form == OPERATOR)
        return status_hint(run_error("a null %s? has no value", type),
                           "test it against null first, or give it a default with ??");
    Status status = a == 0 && has_receiver(builtin)
                        ? run_error("cannot use %s on a null %s", builtin_member(builtin), type)
                        : call_error(call, i, "cannot take null");
    return status_hint(status, "test the value against null first");
}

static Status refuse_nulls(const Call *call, size_t arg_count) {
    for (size_t a = 0; a < arg_count; a++) {
        const Vector *arg = &call->args[a];
        const uint8_t *null = arg->nulls ? memchr(arg->nulls, 1, arg->constant ? 1 : call->rows) : NULL;
        if (null) return null_error(call, a, null - arg->nulls);
    }
    return STATUS_OK;
}

/* The rows where any argument is null or, if `exclusive`, just one of two. NULL if there can be none. */
static uint8_t *merge_nulls(const Call *call, bool exclusive) {
    uint8_t *merged = NULL;
    size_t rows = call->rows;
    for (size_t a = 0; a < call->arg_count; a++) {
        const Vector *arg = &call->args[a];
        if (!arg->nulls || (arg->constant && !arg->nulls[0])) continue;
        uint8_t *nulls = arg->constant ? memset(pool_take(call->pool, 1), 1, rows) : arg->nulls;
        if (merged) {
            uint8_t *restrict both = pool_take(call->pool, 1);
            for (size_t i = 0; i < rows; i++)
                both[i] = exclusive ? merged[i] ^ nulls[i] : merged[i] | nulls[i];
            nulls = both;
        }
        merged = nulls;
    }
    return merged;
}

VECTORISED static void overwrite_words(uint64_t *restrict words, const uint8_t *restrict skipped, size_t rows,
                                       uint64_t word) {
    for (size_t i = 0; i < rows; i++) {
        uint64_t mask = -(uint64_t)skipped[i];
        words[i] = (words[i] & ~mask) | (word & mask);
    }
}

static void overwrite_skipped(const Call *call, Vector *out) {
    if (out->data == call->args[0].data) return; /* an input, whose nulls are zero already */
    if (!holds_text(out->type)) {
        overwrite_words(out->u64, call->skipped, call->rows, call->builtin->nulls == NULL_IN_NOT_EQUAL);
        return;
    }
    for (size_t i = 0; i < call->rows; i++)
        if (call->skipped[i]) out->str[i] = (Str){0};
}

Status call_each_row(const Call *call, ScratchRow *row, Vector *out) {
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < call->rows && !status.error; i++, arena_reset(&scratch))
        if (!call->skipped || !call->skipped[i]) status = row(call, i, &scratch, out);
    arena_free(&scratch);
    return status;
}

void result_set_null(const Call *call, size_t i, Vector *out) {
    if (!out->nulls) {
        out->nulls = memset(pool_take(call->pool, 1), 0, call->rows);
        if (call->skipped) memcpy(out->nulls, call->skipped, call->rows);
    }
    out->nulls[i] = true;
    memset((char *)out->data + i * value_size(out->type), 0, value_size(out->type));
}

Status call_run(Call *call, Vector *out) {
    out->constant = !call->builtin->is_volatile && !call->builtin->runs_for_each_row;
    for (size_t a = 0; a < call->arg_count; a++) out->constant &= call->args[a].constant;
    if (out->constant) call->rows = 1;

    NullRule rule = call->builtin->nulls;
    uint8_t *skipped = NULL;
    switch (rule) {
    case NULL_IS_ERROR: TRY(refuse_nulls(call, call->arg_count)); break;
    case NULL_RECEIVER_IS_ERROR: TRY(refuse_nulls(call, 1)); break;
    case NULL_IS_VALUE:
    case NULL_IS_UNKNOWN: break;
    case NULL_GIVES_NULL:
    case NULL_GIVES_FALSE: skipped = merge_nulls(call, false); break;
    case NULL_IN_EQUAL:
    case NULL_IN_NOT_EQUAL: skipped = merge_nulls(call, true); break;
    }
    call->skipped = skipped;
    out->data = pool_take(call->pool, value_size(out->type));
    TRY(call->builtin->kernel(call, out));
    if (skipped) overwrite_skipped(call, out);
    if (rule == NULL_GIVES_NULL && !out->nulls) out->nulls = skipped;
    return STATUS_OK;
}
