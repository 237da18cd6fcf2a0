#include "column/shape.h"

#include <stdio.h>

TypeName type_name(Type type) {
    TypeName name;
    bool marked = type.nullable && !type_of(type.id).nullable;
    snprintf(name.text, sizeof name.text, "%s%s", type_table[type.id].name, marked ? "?" : "");
    return name;
}
