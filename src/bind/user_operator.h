/* User-defined operators. */
#pragma once

#include "bind/csharp_text.h"
#include "bind/formats.h"
#include "bind/lowering.h"

/* user_operator.c. PROCESS, REDUCE and COMBINE; and APPLY, whose columns are the Rel's last. */
MUST_USE Status bind_operator_query(Binder *binder, const Query *query, Rel **rel);
MUST_USE Status bind_applier(Binder *binder, const Source *source, const Scope *left, Rel **rel);

/* user_format.c. As bind_format, but it takes user-defined ones too, and sets `instance` for those. */
MUST_USE Status bind_any_format(Binder *binder, const Node *call, Direction direction, FormatCall *bound,
                                CSharpCode *instance);
/* These give a finished Rel its code, if it has a user-defined format. */
MUST_USE Status finish_extractor(Binder *binder, const Extract *extract, const CSharpCode *instance,
                                 Rel *rel);
void finish_outputter(Binder *binder, const CSharpCode *instance, Rel *rel);

/* user_aggregate.c: AGG<...>. */
typedef struct UserAggregate {
    SourcePos pos;
    CSharpCode instance;
    bool distinct;
    Items arguments; /* over the rows */
    Type result;
} UserAggregate;

MUST_USE Status bind_user_aggregate(Binder *binder, const Scope *rows, const Node *call, UserAggregate **out);
bool user_aggregate_equal(const UserAggregate *a, const UserAggregate *b);
/* The keys, which are in their key form, and then the result. */
Rel *add_user_aggregate(Binder *binder, Rel *rows, const Items *keys, const UserAggregate *aggregate);

typedef struct UserWindow {
    const UserAggregate *aggregate;
    WindowKeys keys;
    int64_t first, last;
    uint32_t column; /* that the result takes the place of */
} UserWindow;

Rel *add_user_window(Binder *binder, Rel *rows, const UserWindow *window);
/* windows.c. It sets the column. */
Expr *windows_add_user(Binder *binder, Windows *windows, UserWindow window);
