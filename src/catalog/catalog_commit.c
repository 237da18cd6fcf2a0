/* The first job to commit wins. An entry that is altered, truncated or rebuilt gets a new row, so a job that
 * adds to it finds the row that it saw dead; and the job that changes it looks for anything newer inside. */
#include "catalog/catalog_commit.h"

#include "catalog/items.h"

/* The ids of the entry ?1 and of all that it holds. */
#define WITH_TREE                                                                                      \
    "WITH RECURSIVE tree(id) AS (VALUES (?1) UNION SELECT entries.id FROM tree CROSS JOIN entries ON " \
    "parent = tree.id WHERE died IS NULL) "

typedef struct Transaction {
    Catalog *catalog;
    Store *store;
    Field version; /* that it makes */
} Transaction;

static bool loses_files(const Item *item) { return item->last_truncated || item->is_rebuilt; }

static bool has_change(const Item *item) {
    if (catalog_is_dropped(item->entry.parent)) return false;
    if (item->is_dropped) return !item->is_new;
    return item->is_new || item->is_altered || loses_files(item);
}

bool catalog_has_changes(const Catalog *catalog) {
    for (size_t i = 0; i < catalog->view.count; i++)
        if (has_change(catalog->view.items[i])) return true;
    return catalog->view.insert_count > 0;
}

Status catalog_prepare(Catalog *catalog) {
    if (!catalog_has_changes(catalog)) return STATUS_OK;
    if (!catalog->data_root) return run_error("there is no data root to hold the catalog");
    TRY(store_check_writable(&catalog->store));
    TRY(make_job_folder(catalog));
    for (size_t i = 0; i < catalog->view.count; i++) {
        Item *item = catalog->view.items[i];
        if (item->entry.kind == CATALOG_ASSEMBLY && item->is_new && has_change(item))
            TRY(copy_assembly_files(catalog, item));
    }
    return STATUS_OK;
}

static Status conflict(const Transaction *self, const CatalogEntry *entry, const char *how) {
    return status_hint(
        run_error("another job has %s %s while this one ran", how, describe_entry(self->catalog, entry)),
        "this job has changed nothing; run it again");
}

/* Fails unless the entry is as the script saw it. An update of statistics cannot be lost by another. */
static Status verify(const Transaction *self, const CatalogEntry *entry) {
    if (parent_id(entry) < FIRST_STORED_ID || item_of(entry)->is_new || item_of(entry)->is_verified)
        return STATUS_OK;
    TRY(verify(self, entry->parent));
    Rows rows;
    TRY(QUERY(self->store, &rows, "SELECT born FROM entries WHERE id = ?1 AND died IS NULL",
              number_field(entry->id)));
    if (rows.count == 0) return conflict(self, entry, "dropped");
    if ((uint64_t)rows.rows[0][0].number > self->catalog->version && entry->kind != CATALOG_STATISTICS)
        return conflict(self, entry, "changed");
    item_of(entry)->is_verified = true;
    return STATUS_OK;
}

static Status verify_contents(const Transaction *self, const CatalogEntry *entry) {
    TRY(verify(self, entry));
    Rows rows;
    TRY(QUERY(self->store, &rows,
              WITH_TREE "SELECT 1 FROM entries WHERE parent IN tree AND born > ?2 UNION ALL "
                        "SELECT 1 FROM files WHERE owner IN tree AND born > ?2 LIMIT 1",
              number_field(entry->id), number_field(self->catalog->version)));
    return rows.count ? conflict(self, entry, "added to") : STATUS_OK;
}

static Status add_entry(const Transaction *self, const CatalogEntry *entry, const char *definition) {
    return QUERY(self->store, NULL, "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                 number_field(entry->id), number_field(parent_id(entry->parent)),
                 text_field(space_name(entry->kind)), text_field(entry->name),
                 text_field(catalog_kind_names[entry->kind]), text_field(definition),
                 number_field(entry->created), number_field(entry->modified), self->version);
}

static Status add_file(const Transaction *self, const CatalogEntry *owner, const CatalogFile *file) {
    return QUERY(self->store, NULL, "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
                 number_field(owner->id), number_field(self->catalog->folder_id),
                 text_field(basename(file->path)), number_field(file->size), number_field(file->rows),
                 number_field(file->slice_bits), number_field(file->slice), number_field(file->hash_version),
                 text_field(file->name ? file->name : ""), number_field(file->checksum), self->version);
}

/* If another job has made the very same under IF NOT EXISTS, this one goes on as if it had come later. */
static Status create(const Transaction *self, Item *item) {
    CatalogEntry *entry = &item->entry;
    const char *definition;
    Rows rows;
    TRY(verify(self, entry->parent));
    TRY(write_definition(self->catalog, item, &definition));
    TRY(QUERY(self->store, &rows,
              "SELECT id, kind = ?4 AND definition = ?5 FROM entries "
              "WHERE parent = ?1 AND space = ?2 AND name = ?3 AND died IS NULL",
              number_field(parent_id(entry->parent)), text_field(space_name(entry->kind)),
              text_field(entry->name), text_field(catalog_kind_names[entry->kind]), text_field(definition)));
    if (rows.count > 0) {
        if (!rows.rows[0][1].number || !item->may_be_shared || item->is_altered || loses_files(item))
            return conflict(self, entry, "created");
        entry->id = rows.rows[0][0].number;
        return STATUS_OK;
    }
    TRY(add_entry(self, entry, definition));
    for (size_t i = 0; i < item->file_count; i++) TRY(add_file(self, entry, &item->files[i]));
    return STATUS_OK;
}

static Status change(const Transaction *self, const Item *item) {
    Field id = number_field(item->entry.id);
    TRY(verify_contents(self, &item->entry));
    if (item->is_dropped || loses_files(item))
        TRY(QUERY(self->store, NULL,
                  WITH_TREE "UPDATE files SET died = ?2 WHERE owner IN tree AND died IS NULL", id,
                  self->version));
    if (item->is_dropped)
        return QUERY(self->store, NULL,
                     WITH_TREE "UPDATE entries SET died = ?2 WHERE id IN tree AND died IS NULL", id,
                     self->version);
    const char *definition;
    TRY(write_definition(self->catalog, item, &definition));
    TRY(QUERY(self->store, NULL, "UPDATE entries SET died = ?2 WHERE id = ?1 AND died IS NULL", id,
              self->version));
    return add_entry(self, &item->entry, definition);
}

static Status add_inserted_files(const Transaction *self, const CatalogInsert *insert) {
    for (size_t i = 0; i < insert->file_count; i++) {
        const CatalogFile *file = &insert->files[i];
        const CatalogEntry *owner = file->partition ? file->partition : &insert->table->entry;
        if (!insert_keeps(insert, file)) continue;
        TRY(verify(self, owner));
        TRY(add_file(self, owner, file));
    }
    return STATUS_OK;
}

static Status record_job(const Transaction *self, uint64_t job_id, JobIsUnsettled *is_unsettled) {
    Rows jobs;
    TRY(store_query(self->store, &jobs, "SELECT id FROM jobs", NULL, 0));
    for (size_t i = 0; i < jobs.count; i++) {
        uint64_t id = jobs.rows[i][0].number;
        if (!is_unsettled(self->catalog->data_root, id))
            TRY(QUERY(self->store, NULL, "DELETE FROM jobs WHERE id = ?", number_field(id)));
    }
    TRY(QUERY(self->store, NULL, "INSERT INTO jobs VALUES (?)", number_field(job_id)));
    if (self->catalog->checkpoint_id)
        TRY(QUERY(self->store, NULL, "INSERT INTO checkpoints VALUES (?)",
                  number_field(self->catalog->checkpoint_id)));
    return QUERY(self->store, NULL, "UPDATE state SET version = ?", self->version);
}

static Status write_changes(Catalog *catalog, uint64_t job_id, JobIsUnsettled *is_unsettled) {
    uint64_t latest;
    TRY(store_begin(&catalog->store, &latest));
    Transaction self = {catalog, &catalog->store, number_field(latest + 1)};
    const View *view = &catalog->view;
    for (size_t i = 0; i < view->count; i++) {
        Item *item = view->items[i];
        if (has_change(item)) TRY(item->is_new ? create(&self, item) : change(&self, item));
    }
    for (size_t i = 0; i < view->insert_count; i++) TRY(add_inserted_files(&self, view->inserts[i]));
    return record_job(&self, job_id, is_unsettled);
}

Status catalog_commit(Catalog *catalog, uint64_t job_id, JobIsUnsettled *is_unsettled) {
    TRY(sync_job_folder(catalog));
    return store_end(&catalog->store, write_changes(catalog, job_id, is_unsettled));
}

void catalog_set_checkpoint(Catalog *catalog, uint64_t id) { catalog->checkpoint_id = id; }

Status catalog_has_committed(Catalog *catalog, uint64_t job_id, bool *has_committed) {
    Rows rows = {0};
    TRY(store_look(&catalog->store));
    if (catalog->store.has_tables)
        TRY(QUERY(&catalog->store, &rows,
                  "SELECT 1 FROM jobs WHERE id = ?1 UNION ALL SELECT 1 FROM checkpoints WHERE id = ?1",
                  number_field(job_id)));
    *has_committed = rows.count > 0;
    return STATUS_OK;
}
