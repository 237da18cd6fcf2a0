/* How a job's changes become the catalog's next version. Call catalog_prepare before the first stage,
 * catalog_commit after the last, and catalog_reclaim in any case. */
#pragma once

#include "catalog/catalog.h"

bool catalog_has_changes(const Catalog *catalog);
/* Makes the job's folder and copies new assemblies into it, if there are changes. */
MUST_USE Status catalog_prepare(Catalog *catalog);

/* Whether anyone may still ask if that job has committed. */
typedef bool JobIsUnsettled(const char *data_root, uint64_t job_id);

/* One transaction, which records `job_id`. It fails, and changes nothing, if a job that has committed since
 * this one began has changed what this one changes. */
MUST_USE Status catalog_commit(Catalog *catalog, uint64_t job_id, JobIsUnsettled *is_unsettled);
/* Has the commit record this id too, and for good, since a checkpoint may be taken up at any time. */
void catalog_set_checkpoint(Catalog *catalog, uint64_t id);
/* Of either kind of id. */
MUST_USE Status catalog_has_committed(Catalog *catalog, uint64_t job_id, bool *has_committed);

/* For a job that has ended. Removes the files that it and dead jobs did not commit, and dropped ones that no
 * running job can see. What cannot be removed is left for a later job. */
void catalog_reclaim(Catalog *catalog);
