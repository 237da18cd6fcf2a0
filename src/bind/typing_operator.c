/* The unary and binary operators. Most are rows of the function table, found by their symbols. */
#include "bind/typing_internal.h"

const char *const typing_unary_symbols[] = {
    [UNARY_PLUS] = "+", [UNARY_MINUS] = "-", [UNARY_NOT] = "!", [UNARY_COMPLEMENT] = "~"};

const char *const typing_binary_symbols[] = {
    [BINARY_MULTIPLY] = "*",     [BINARY_DIVIDE] = "/",         [BINARY_REMAINDER] = "%",
    [BINARY_ADD] = "+",          [BINARY_SUBTRACT] = "-",       [BINARY_SHIFT_LEFT] = "<<",
    [BINARY_SHIFT_RIGHT] = ">>", [BINARY_LESS] = "<",           [BINARY_LESS_EQUAL] = "<=",
    [BINARY_GREATER] = ">",      [BINARY_GREATER_EQUAL] = ">=", [BINARY_EQUAL] = "==",
    [BINARY_NOT_EQUAL] = "!=",   [BINARY_BIT_AND] = "&",        [BINARY_BIT_XOR] = "^",
    [BINARY_BIT_OR] = "|",       [BINARY_AND] = "&&",           [BINARY_OR] = "||",
    [BINARY_COALESCE] = "??"};

static bool is_ordering(BinaryOp op) { return op >= BINARY_LESS && op <= BINARY_GREATER_EQUAL; }
static bool is_equality(BinaryOp op) { return op == BINARY_EQUAL || op == BINARY_NOT_EQUAL; }
static bool is_bitwise(BinaryOp op) { return op >= BINARY_BIT_AND && op <= BINARY_BIT_OR; }

/* Each function below that returns an expression returns NULL if C# has no such operator. */

static Expr *from_table(Typing *typing, SourcePos pos, const char *symbol, Expr *const *args, size_t count) {
    uint32_t function;
    if (!typing_resolve(builtin_named(symbol), OPERATOR, args, count, &function)) return NULL;
    Type type = type_of(builtin_at(function)->result);
    if (!typing->is_checked || !type_is_integer(type.id) || !strchr("+-*", *symbol) ||
        (count == 1 && *symbol == '+'))
        return typing_apply(typing, pos, function, args, count);
    Expr *operands[2];
    for (size_t a = 0; a < count; a++) {
        operands[a] = typing_coerce(typing, pos, args[a], (Type){type.id, args[a]->type.nullable});
        type.nullable |= args[a]->type.nullable;
    }
    return typing_call(typing, pos, arena_printf(typing->arena, "checked %s", symbol), type, operands, count);
}

Status typing_unary(Typing *typing, SourcePos pos, UnaryOp op, Expr *operand, Expr **out) {
    Expr *expr =
        operand->type.id == TYPE_NONE ? NULL : from_table(typing, pos, typing_unary_symbols[op], &operand, 1);
    if (expr) return typing_finish(pos, expr, out);
    return compile_error(pos, "the operator %s cannot take %s", typing_unary_symbols[op],
                         type_name(operand->type).text);
}

enum { MOST_OPERANDS = 32 };

/* `left op right` for an associative operator, as one step with the operands of `left` if that is the same
 * operator. A full step folds its last, smaller operands into one. A long chain so becomes a shallow tree, in
 * which joined text is copied a few times and not once for each term. */
static Expr *extend(Typing *typing, const Expr *model, Expr *left, Expr *right) {
    bool same = left->kind == model->kind && (left->kind != EXPR_CALL || left->function == model->function);
    if (!same || left->arg_count > MOST_OPERANDS)
        return expr_like(typing->arena, model, (Expr *[]){left, right}, 2);
    Expr *args[MOST_OPERANDS];
    size_t count = left->arg_count;
    memcpy(args, left->args, count * sizeof *args);
    if (count == MOST_OPERANDS) {
        size_t first = count - 2, size = (size_t)args[first]->size + args[first + 1]->size;
        while (first > 0 && args[first - 1]->size <= size) size += args[--first]->size;
        args[first] = expr_like(typing->arena, model, args + first, count - first);
        count = first + 1;
    }
    args[count++] = right;
    return expr_like(typing->arena, model, args, count);
}

static Expr *concatenate(Typing *typing, SourcePos pos, Expr *left, Expr *right) {
    if (!typing_has_text(left->type) || !typing_has_text(right->type)) return NULL;
    left = typing_as_text(typing, pos, left);
    right = typing_as_text(typing, pos, right);
    return typing_fold(typing, extend(typing, typing_join_text(typing, pos, &left, 1), left, right));
}

static Status logic(Typing *typing, SourcePos pos, BinaryOp op, Expr *left, Expr *right, Expr **out) {
    const char *what = op == BINARY_AND ? "each side of AND or &&" : "each side of OR or ||";
    TRY(typing_require_bool(pos, left, what));
    TRY(typing_require_bool(pos, right, what));
    Expr model = {.kind = op == BINARY_AND ? EXPR_AND : EXPR_OR, .type = left->type, .pos = pos};
    return typing_finish(pos, typing_fold(typing, extend(typing, &model, left, right)), out);
}

static Expr *coalesce(Typing *typing, SourcePos pos, Expr *left, Expr *right) {
    if (left->type.id == TYPE_NONE) return right->type.nullable ? right : NULL;
    if (!left->type.nullable) return NULL;
    Type type = type_is_reference(left->type.id) ? left->type : type_of(left->type.id);
    if (!typing_converts(right, type)) type = left->type;
    if (!typing_converts(right, type)) type = right->type;
    if (type.id == TYPE_NONE || !typing_converts(&(Expr){EXPR_COLUMN, left->type}, type_nullable(type)))
        return NULL;
    Expr *args[] = {typing_coerce(typing, pos, left, type_nullable(type)),
                    typing_coerce(typing, pos, right, type)};
    return typing_fold(typing, expr_node(typing->arena, pos, EXPR_COALESCE, type, args, 2));
}

static Expr *retyped(Typing *typing, SourcePos pos, Expr *value, TypeId id) {
    return typing_coerce(typing, pos, value, (Type){id, value->type.nullable});
}

/* An enum is computed with as an int. */
static Expr *of_enum(Typing *typing, SourcePos pos, BinaryOp op, Expr *left, Expr *right) {
    bool enum_first = type_is_enum(left->type.id);
    TypeId id = (enum_first ? left : right)->type.id;
    const Expr *other = enum_first ? right : left;
    bool alike = typing_converts(other, (Type){id, true});
    bool moves = typing_converts(other, (Type){TYPE_INT, true}) &&
                 (op == BINARY_ADD || (op == BINARY_SUBTRACT && (enum_first || !alike)));
    if (!moves && !(alike && (op == BINARY_SUBTRACT || is_ordering(op) || is_equality(op) || is_bitwise(op))))
        return NULL;
    Expr *args[] = {retyped(typing, pos, left, TYPE_INT), retyped(typing, pos, right, TYPE_INT)};
    Expr *result = from_table(typing, pos, typing_binary_symbols[op], args, 2);
    return result && (moves || is_bitwise(op)) ? retyped(typing, pos, result, id) : result;
}

static Expr *binary(Typing *typing, SourcePos pos, BinaryOp op, Expr *left, Expr *right) {
    TypeId a = left->type.id, b = right->type.id;
    if (op == BINARY_COALESCE) return coalesce(typing, pos, left, right);
    if (op == BINARY_ADD && (a == TYPE_STRING || b == TYPE_STRING))
        return concatenate(typing, pos, left, right);
    if (is_equality(op) && (a == TYPE_NONE || b == TYPE_NONE))
        return typing_call(typing, pos, op == BINARY_EQUAL ? "is null" : "is not null", type_of(TYPE_BOOL),
                           a == TYPE_NONE ? &right : &left, 1);
    if (type_is_enum(a) || type_is_enum(b)) return of_enum(typing, pos, op, left, right);
    return from_table(typing, pos, typing_binary_symbols[op], (Expr *[]){left, right}, 2);
}

static Status binary_error(SourcePos pos, BinaryOp op, Type left, Type right) {
    const char *symbol = typing_binary_symbols[op];
    Status status = compile_error(pos, "the operator %s cannot take %s and %s", symbol, type_name(left).text,
                                  type_name(right).text);
    TypeId a = left.id, b = right.id;
    if (op == BINARY_COALESCE)
        return left.nullable ? status : status_hint(status, "its left side cannot be null");
    if (a == TYPE_STRING && b == TYPE_STRING && is_ordering(op))
        return status_hint(status, "strings have no %s: write string.CompareOrdinal(a, b) %s 0", symbol,
                           symbol);
    if (type_is_integer(a) && type_is_integer(b))
        return status_hint(status, "cast one side to another integer type");
    TypeId other = a == TYPE_STRING ? b : a;
    if ((a == TYPE_STRING) != (b == TYPE_STRING) && other > TYPE_NONE && other < TYPE_STRING)
        return status_hint(status, "read the string with %s.Parse(...)", type_table[other].name);
    return status;
}

Status typing_binary(Typing *typing, SourcePos pos, BinaryOp op, Expr *left, Expr *right, Expr **out) {
    if (op == BINARY_AND || op == BINARY_OR) return logic(typing, pos, op, left, right, out);
    Expr *expr = binary(typing, pos, op, left, right);
    return expr ? typing_finish(pos, expr, out) : binary_error(pos, op, left->type, right->type);
}
