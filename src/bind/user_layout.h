/* What the binder's files for user-defined operators share. */
#pragma once

#include "bind/csharp_text.h"
#include "syntax/operator_tree.h"

/* The parts of a Layout (dotnet/operators/Layout.cs), as C#. It starts zeroed. */
typedef struct Texts {
    size_t count;
    const char **items;
} Texts;

typedef struct UserLayout {
    size_t side_count;
    Texts inputs[2], output, copies, sorted_by;
    bool keeps_empty;
    int64_t first, last;
} UserLayout;

typedef struct Copy {
    int shown; /* among the output's fields, or -1 */
    int side;
    uint32_t source, other_source; /* fields of that side, and of the other */
} Copy;

/* user_layout.c. A place is that of a column in the engine's batches. This gives the field's number. */
uint32_t layout_add_field(Binder *binder, Texts *fields, const Column *column, size_t place,
                          bool is_read_only);
void layout_add_copy(Binder *binder, UserLayout *layout, const Column *column, size_t place, Copy copy);
void layout_add_order(Binder *binder, UserLayout *layout, size_t field, bool descending);
UserCode layout_finish(Binder *binder, const UserLayout *layout, const CSharpCode *instance);

/* What follows USING. `is_atomic` may be NULL. */
MUST_USE Status bind_instance(Binder *binder, const Node *node, OperatorKind kind, CSharpCode *instance,
                              bool *is_atomic);
/* A column that the operator gives. `by_name` is as for find_name. */
MUST_USE Status find_output(Binder *binder, Lookup *by_name, const Column *columns, size_t count, Name name,
                            size_t *index);
/* Notes that user code reads the column, and gives it a field of that side. */
uint32_t show_column(Binder *binder, UserRel *user, Texts *fields, const Column *column, uint32_t place);
