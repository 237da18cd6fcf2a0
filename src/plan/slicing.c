/* A scan's partitions are settled before anything is planned, since it may have to run before the step that
 * profits is reached. Scans that meet in a join on their keys form a team, which gets one number of them. */
#include "plan/slicing.h"

#include "bind/table_data.h"
#include "column/slices.h"
#include "expr/value_range.h"

#define OPENING_COST (16.0 * KIB) /* of a file, as bytes read */
#define NEGLIGIBLE_BYTES (4.0 * MIB)
#define CACHED_BYTES (32.0 * MIB)
#define FAIR_SPREAD 1.25      /* of the hashes that one rank has, over the mean */
#define WORTH_MORE_PIECES 1.1 /* times the least cost */
#define SHUFFLING_COST 2.5    /* times that of a scan that is dealt evenly */
enum { MANY_PARTITIONS = 16 };

/* Says that a column has the values of a scan's distribution key. */
typedef struct Origin {
    const Rel *scan; /* or NULL */
    uint32_t key;
} Origin;

typedef struct Member {
    const Rel *scan;
    struct Member *leader; /* NULL for a team's own */
    struct Member *next;   /* of its team, from the leader on */
    bool is_wanted;
} Member;

typedef struct Slicer {
    Arena *arena;
    Origin **origins; /* by Rel.id and column */
    Member *members;  /* by Rel.id */
} Slicer;

static Member *leader_of(Member *member) {
    for (; member->leader; member = member->leader)
        if (member->leader->leader) member->leader = member->leader->leader;
    return member;
}

static bool has_origin(const Origin *origins, const uint32_t *keys, size_t count, Origin wanted) {
    for (size_t k = 0; k < count; k++)
        if (origins[keys[k]].scan == wanted.scan && origins[keys[k]].key == wanted.key) return true;
    return false;
}

/* A scan whose whole distribution key is among the keys, which is then marked as wanted; or NULL. */
static Member *want_scan(Slicer *self, const Rel *input, const uint32_t *keys, size_t count,
                         bool allows_more) {
    const Origin *origins = self->origins[input->id];
    for (size_t first = 0; first < count; first++) {
        const Rel *scan = origins[keys[first]].scan;
        if (!scan || origins[keys[first]].key != 0) continue;
        size_t needed = scan->extract.table->hashed_key_count, found = 1;
        while (found < needed && has_origin(origins, keys, count, (Origin){scan, found})) found++;
        if (found < needed || (count > needed && !allows_more)) continue;
        self->members[scan->id].is_wanted = true;
        return &self->members[scan->id];
    }
    return NULL;
}

static void trace_join(Slicer *self, const Rel *rel, Origin *origins) {
    Member *sides[2];
    for (size_t side = 0; side < 2; side++) {
        const Rel *input = rel->inputs[side];
        sides[side] = want_scan(self, input, rel->join.keys[side], rel->join.key_count, false);
        if (!rel->join.keeps_unmatched[!side])
            memcpy(origins, self->origins[input->id], input->column_count * sizeof *origins);
        origins += input->column_count;
    }
    if (sides[0] && sides[1] && leader_of(sides[0]) != leader_of(sides[1]))
        leader_of(sides[1])->leader = leader_of(sides[0]);
}

static void trace(Slicer *self, const Rel *rel) {
    Origin *origins = self->origins[rel->id] = ARENA_NEW(self->arena, Origin, rel->column_count);
    const Origin *below = rel->input_count > 0 ? self->origins[rel->inputs[0]->id] : NULL;
    switch (rel->kind) {
    case REL_EXTRACT:
        self->members[rel->id].scan = rel;
        for (size_t k = 0; rel->extract.table && k < rel->extract.table->hashed_key_count; k++)
            origins[rel->extract.table->hashed_keys[k]] = (Origin){rel, k};
        break;
    case REL_PROJECT:
        for (size_t c = 0; c < rel->column_count; c++) {
            const Expr *source = key_source(rel->projections[c]);
            if (source) origins[c] = self->origins[rel->inputs[0]->id][source->column];
        }
        break;
    case REL_AGGREGATE:
        if (!want_scan(self, rel->inputs[0], rel->aggregate.keys, rel->aggregate.key_count, true)) break;
        for (size_t k = 0; k < rel->aggregate.key_count; k++)
            origins[k] = self->origins[rel->inputs[0]->id][rel->aggregate.keys[k]];
        break;
    case REL_JOIN: trace_join(self, rel, origins); break;
    case REL_WINDOW:
    case REL_FILTER:
    case REL_EXPLODE:
    case REL_REPEAT:
    case REL_OUTPUT:
        if (rel->kind == REL_WINDOW &&
            !want_scan(self, rel->inputs[0], rel->window.keys, rel->window.key_count, true))
            break;
        if (below) memcpy(origins, below, rel->inputs[0]->column_count * sizeof *origins);
        break;
    default: break;
    }
}

typedef struct Cost {
    double of_rank, of_partition; /* bytes that the busiest reads */
} Cost;

static Cost cost_of(const Member *team, size_t count, int rank_count, Arena *scratch) {
    double *changes = ARENA_NEW(scratch, double, count + 1), *loads = ARENA_NEW(scratch, double, rank_count);
    for (; team; team = team->next) {
        const ExtractRel *extract = &team->scan->extract;
        for (const InputFile *file = extract->files; file < extract->files + extract->file_count; file++) {
            PartitionRange range = slice_partitions(table_file_slice(extract->table, file), count);
            changes[range.first] += (double)file->size + OPENING_COST;
            changes[range.end] -= (double)file->size + OPENING_COST;
        }
    }
    Cost cost = {0};
    double bytes = 0;
    for (size_t p = 0; p < count; p++) {
        bytes += changes[p];
        loads[partition_owner(p, rank_count)] += bytes;
        cost =
            (Cost){MAX(cost.of_rank, loads[partition_owner(p, rank_count)]), MAX(cost.of_partition, bytes)};
    }
    return cost;
}

/* Even a tiny table needs partitions for all ranks, since what is joined to it may be shuffled to match.
 * Beyond that, more are better for the caches, until files would be read too often. */
static uint32_t choose_count(const Member *team, int rank_count, Arena *scratch) {
    size_t count = 1;
    while ((double)round_up(count, rank_count) > FAIR_SPREAD * (double)count) count *= 2;
    Cost cost = cost_of(team, count, rank_count, scratch);
    for (double least = cost.of_rank; count < 1 << MOST_SLICE_BITS && least > 0; count *= 2) {
        Cost finer = cost_of(team, 2 * count, rank_count, scratch);
        if (finer.of_rank > WORTH_MORE_PIECES * least || finer.of_partition >= cost.of_partition) break;
        least = MIN(least, finer.of_rank);
        cost = finer;
    }
    double even = cost_of(team, 1, 1, scratch).of_rank / rank_count;
    bool is_coarse = count < MANY_PARTITIONS && cost.of_partition > CACHED_BYTES;
    return is_coarse || cost.of_rank > SHUFFLING_COST * even + NEGLIGIBLE_BYTES ? 0 : count;
}

uint32_t *choose_slicing(const LogicalPlan *plan, const Usage *usages, int rank_count, Arena *arena) {
    Arena scratch = {0};
    Slicer self = {&scratch, ARENA_NEW(&scratch, Origin *, plan->rel_count),
                   ARENA_NEW(&scratch, Member, plan->rel_count)};
    for (size_t i = 0; i < plan->rel_count; i++)
        if (usage_is_live(usages, plan->rels[i])) trace(&self, plan->rels[i]);
    for (Member *member = self.members; member < self.members + plan->rel_count; member++) {
        if (!member->leader) continue;
        member->next = leader_of(member)->next;
        leader_of(member)->next = member;
    }
    uint32_t *counts = ARENA_NEW(arena, uint32_t, plan->rel_count);
    for (const Member *team = self.members; team < self.members + plan->rel_count; team++) {
        uint32_t count = team->is_wanted && !team->leader ? choose_count(team, rank_count, &scratch) : 0;
        for (const Member *member = team; count > 0 && member; member = member->next)
            counts[member->scan->id] = count;
    }
    arena_free(&scratch);
    return counts;
}

void plan_table_scan(Planner *planner, DraftStep *step, uint32_t count) {
    const Rel *rel = step->rel;
    const TableScan *scan = rel->extract.table;
    double rows = 0;
    for (size_t f = 0; f < rel->extract.file_count; f++)
        rows += (double)table_file_rows(scan, &rel->extract.files[f]);
    step->size = (Size){rows, step->size.bytes * rows / MAX(step->size.rows, 1)};
    step->step.extract.partition_count = count;
    if (count == 0) return;
    step->keys = scan->hashed_keys;
    step->key_count = scan->hashed_key_count;
    uint32_t *key_of_column = ARENA_NEW(planner_arena(planner), uint32_t, rel->column_count);
    for (size_t k = 0; k < step->key_count; k++) key_of_column[step->keys[k]] = k + 1;
    planner->rowsets[rel->id].partitioning =
        (Partitioning){step->key_count, count, key_of_column, step, .is_even = true};
}
