/* Stores in a checkpoint. Each rank saves its partitions of a store in one file of zstd frames. A partition
 * is loaded by the rank that a shuffle would send it to, so any number of ranks can load what another saved.
 */
#pragma once

#include "base/arena.h"
#include "cluster/cluster.h"

typedef struct SavedStore {
    uint32_t id, partition_count;
    uint64_t is_broadcast;
    uint64_t writer; /* tells apart the files of different starts of the job */
} SavedStore;

typedef struct SavedPartition {
    SavedStore store;
    uint32_t partition, rank;
    uint64_t begin, end; /* in that rank's file */
} SavedPartition;

typedef struct SavedStores {
    SavedStore *stores;
    size_t count;
    SavedPartition *partitions; /* that have rows */
    size_t partition_count;
} SavedStores;

const char *saved_partition_name(const SavedPartition *saved, Arena *arena);

/* Saves and syncs the stores, and lists their partitions. */
MUST_USE Status stores_save(Cluster *cluster, const char *folder, SavedStores *saved, Arena *arena);
MUST_USE Status stores_load(Cluster *cluster, const char *folder, const SavedStores *saved, bool *is_damaged);
