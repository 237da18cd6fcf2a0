/* The catalog's transaction, as the point at which a job commits. */
#pragma once

#include "catalog/catalog_commit.h"
#include "cluster/commit.h"

typedef struct CatalogPoint {
    CommitPoint point; /* first, so that its address is this one's */
    Catalog *catalog;
} CatalogPoint;

CatalogPoint catalog_point(Catalog *catalog);
