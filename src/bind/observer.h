/* What an editor is told while a script is bound, and what it may stand in for.
 *
 * A binding that has an observer gives a plan that must never run: files are listed only where the columns
 * come from them, and C# is not compiled, so its values have the type UNKNOWN_TYPE. */
#pragma once

#include "bind/binder.h"

typedef struct Observer Observer;
typedef Status QueryBinder(Binder *binder, const Query *query, Rel **rel);

typedef Status Sampler(const void *context, Rel **rel);

struct Observer {
    /* After each statement. What it returns counts as the statement's outcome. */
    Status (*statement)(Observer *self, Binder *binder, const Statement *statement, Status outcome);
    /* In place of each query's binding, which `bind` does. */
    Status (*query)(Observer *self, Binder *binder, const Query *query, QueryBinder *bind, Rel **rel);
    /* Before each node of a C# expression. */
    void (*expression)(Observer *self, Binder *binder, const Scope *scope, const Node *node);
    /* A column gets its name here. The name's address stays with it until it gets another. */
    void (*column)(Observer *self, const Column *column, SourcePos pos);
    /* Whether a node that is not native, with this error, cannot be right in .NET either. */
    bool (*rules_out)(Observer *self, Binder *binder, const Node *node, const Error *native);
    /* In place of `sample`, which reads files for their columns. `key` is a text that tells which, and how.
     */
    Status (*sample)(Observer *self, Binder *binder, const char *key, Sampler *sample, const void *context,
                     SourcePos pos, Rel **rel);
    bool wants_only_names; /* so a table may be read even by the script that changes it */
};

static inline Status observe_statement(Binder *binder, const Statement *statement, Status outcome) {
    Observer *observer = binder->options->observer;
    return observer ? observer->statement(observer, binder, statement, outcome) : outcome;
}

static inline Status observe_query(Binder *binder, const Query *query, QueryBinder *bind, Rel **rel) {
    Observer *observer = binder->options->observer;
    return observer ? observer->query(observer, binder, query, bind, rel) : bind(binder, query, rel);
}

static inline void observe_expression(Binder *binder, const Scope *scope, const Node *node) {
    Observer *observer = binder->options->observer;
    if (observer) observer->expression(observer, binder, scope, node);
}

static inline void observe_column(Binder *binder, const Column *column, SourcePos pos) {
    Observer *observer = binder->options->observer;
    if (observer) observer->column(observer, column, pos);
}

static inline bool observer_rules_out(Binder *binder, const Node *node, Status native) {
    Observer *observer = binder->options->observer;
    return observer && observer->rules_out(observer, binder, node, native.error);
}
