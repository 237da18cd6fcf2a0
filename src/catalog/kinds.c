#include "catalog/catalog.h"

const char *const catalog_kind_names[] = {"database", "schema",   "assembly",  "partition", "statistics", "table",
                                          "view",     "function", "procedure", "type",      "package"};
