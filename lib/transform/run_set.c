#include "transform/run_set.h"

#include "readers/heap_dump/dump_name.h"
#include "transform/dump_series.h"
#include "transform/merge.h"

typedef HPA_VEC(hpa_grouped_run) run_list;

/* Numbers the keys from 0, and lists the members that each was given for. */
typedef struct {
    hpa_interner keys;
    hpa_id_lists members;
} partition;

static void assign(hpa_pool *pool, partition *self, const char *key, uint32_t member)
{
    uint32_t id = hpa_intern(pool, &self->keys, hpa_text_of(key));
    if (id == self->members.count)
        HPA_PUSH(pool, self->members, (hpa_ids){0});
    HPA_PUSH(pool, self->members.items[id], member);
}

static const char *key_of_its_own(hpa_pool *pool, uint32_t member)
{
    return hpa_format(pool, "alone %" PRIu32, member);
}

/* ---- The dumps of one process ---- */

/* Dumps with different keys are of different processes. Those with one key may be, too. */
static const char *process_key(hpa_pool *pool, const hpa_profile *dump)
{
    const hpa_coverage *coverage = &dump->coverage;
    /* The address space tells processes apart better than the names of their files do. */
    hpa_text prefix = hpa_dump_process(dump->name ? dump->name : "");
    if (coverage->address_space && coverage->pid)
        prefix.length = 0;
    return hpa_format(pool, "%s\n%" PRIu64 "\n%" PRIu64 "\n%s\n%s",
                      dump->properties[HPA_PROPERTY_FORMAT], coverage->pid, coverage->address_space,
                      hpa_text_of(hpa_command_of(dump)).data, hpa_copy(pool, prefix));
}

static hpa_dump_series *series_of(hpa_pool *pool, hpa_profiles inputs, hpa_ids members)
{
    hpa_dump_series *series = hpa_dump_series_new(pool, &inputs.items[0]->limits);
    HPA_EACH (member, members)
        hpa_dump_series_add(series, inputs.items[*member], hpa_name_of(inputs.items[*member]));
    return series;
}

static hpa_grouped_run joined(hpa_pool *pool, hpa_profiles inputs, hpa_ids members)
{
    if (members.count == 1)
        return (hpa_grouped_run){.profile = inputs.items[members.items[0]], .inputs = members};
    hpa_profile *series = hpa_dump_series_finish(series_of(pool, inputs, members), true);
    return (hpa_grouped_run){series, series, members};
}

/* Divides dumps with one key into those of each process. */
static hpa_id_lists split_at_restarts(hpa_pool *pool, hpa_profiles inputs, hpa_ids members,
                                      bool assumes_series)
{
    hpa_id_lists processes = {0};
    if (members.count == 1) {
        HPA_PUSH(pool, processes, members);
        return processes;
    }
    hpa_pool *scratch = hpa_pool_new(pool);
    processes =
        hpa_dump_series_processes(pool, series_of(scratch, inputs, members), assumes_series);
    hpa_pool_free(scratch);
    HPA_EACH (process, processes)
        HPA_EACH (position, *process)
            *position = members.items[*position];
    return processes;
}

static run_list join_dumps(hpa_pool *pool, hpa_profiles inputs, hpa_input_relation declared,
                           bool needs_timeline)
{
    partition candidates = {0};
    for (uint32_t i = 0; i < inputs.count; i++) {
        const hpa_profile *input = inputs.items[i];
        bool may_join = hpa_is_one_instant(input) && (input->coverage.is_dump || needs_timeline);
        assign(pool, &candidates,
               declared == HPA_DUMPS ? "all"
               : may_join            ? process_key(pool, input)
                                     : key_of_its_own(pool, i),
               i);
    }
    run_list runs = {0};
    HPA_EACH (members, candidates.members) {
        if (declared == HPA_DUMPS) {
            HPA_PUSH(pool, runs, joined(pool, inputs, *members));
            continue;
        }
        hpa_id_lists processes =
            split_at_restarts(pool, inputs, *members, needs_timeline && !declared);
        HPA_EACH (process, processes)
            HPA_PUSH(pool, runs, joined(pool, inputs, *process));
    }
    return runs;
}

/* ---- The processes of one run ---- */

/* By run: the first of its ancestors that is among them, or else itself. */
static uint32_t *find_ancestors(hpa_pool *pool, run_list runs)
{
    hpa_map by_pid = {0};
    bool has_twins = false;
    for (uint32_t i = 0; i < runs.count; i++) {
        uint64_t pid = runs.items[i].profile->coverage.pid;
        has_twins |= pid && hpa_map_put(pool, &by_pid, pid, i) != i;
    }
    uint32_t *ancestors = HPA_NEW(pool, uint32_t, runs.count);
    for (uint32_t i = 0; i < runs.count; i++) {
        ancestors[i] = i;
        /* Where a process id comes twice, as it does from containers, the ids show nothing. */
        for (size_t steps = 0; !has_twins && steps < runs.count; steps++) {
            uint32_t parent =
                hpa_map_get(&by_pid, runs.items[ancestors[i]].profile->coverage.parent_pid);
            if (parent == HPA_NONE)
                break;
            ancestors[i] = parent < i ? ancestors[parent] : parent;
        }
    }
    return ancestors;
}

static partition find_families(hpa_pool *pool, run_list runs, hpa_input_relation declared)
{
    partition families = {0};
    const uint32_t *ancestors = find_ancestors(pool, runs);
    for (uint32_t i = 0; i < runs.count; i++) {
        const hpa_coverage *coverage = &runs.items[i].profile->coverage;
        assign(pool, &families,
               declared == HPA_PROCESSES ? "all"
               : coverage->run_processes ? hpa_format(pool, "run %" PRIu64 " %" PRIu64,
                                                      coverage->recording, coverage->repeat)
                                         : key_of_its_own(pool, ancestors[i]),
               i);
    }
    return families;
}

static hpa_grouped_run sum_of(hpa_pool *pool, run_list runs, hpa_ids family)
{
    const hpa_grouped_run *first = &runs.items[family.items[0]];
    uint64_t expected = first->profile->coverage.run_processes;
    if (family.count == 1 && expected <= 1)
        return *first;
    hpa_grouped_run sum = {0};
    hpa_merger *merger = hpa_merger_new(pool, &first->profile->limits, false);
    hpa_map pids = {0};
    HPA_EACH (member, family) {
        const hpa_grouped_run *process = &runs.items[*member];
        hpa_merger_add(merger, process->profile, hpa_name_of(process->profile));
        hpa_map_put(pool, &pids, process->profile->coverage.pid, 0);
        HPA_EACH (input, process->inputs)
            HPA_PUSH(pool, sum.inputs, *input);
    }
    sum.profile = sum.combined = hpa_merger_finish(merger);
    sum.combined->name = first->profile->name;
    sum.combined->coverage.run_processes = 0;
    /* A file that is given twice does not make up for another. Massif's files have no process id.
     */
    size_t present = first->profile->coverage.pid ? pids.count : family.count;
    if (present < expected)
        hpa_omit(sum.combined, HPA_MISSING_PROCESSES,
                 hpa_format(pool,
                            "%s is of a run with %" PRIu64 " processes, but the files of only "
                            "%zu were given",
                            hpa_name_of(first->profile), expected, present));
    return sum;
}

hpa_run_set hpa_group_profiles(hpa_pool *pool, hpa_profiles inputs, hpa_input_relation declared,
                               bool needs_timeline)
{
    hpa_run_set set = {.relation = HPA_REPEATS};
    run_list processes = join_dumps(pool, inputs, declared, needs_timeline);
    partition families = find_families(pool, processes, declared);
    bool keeps_apart = false;
    HPA_EACH (family, families.members) {
        if (!needs_timeline || family->count == 1) {
            HPA_PUSH(pool, set.runs, sum_of(pool, processes, *family));
            continue;
        }
        keeps_apart = true;
        HPA_EACH (member, *family)
            HPA_PUSH(pool, set.runs, processes.items[*member]);
    }
    if (set.runs.count <= 1 || declared == HPA_REPEATS)
        return set;
    hpa_profiles runs = {0};
    HPA_EACH (run, set.runs)
        HPA_PUSH(pool, runs, run->profile);
    hpa_relation_found found =
        keeps_apart ? (hpa_relation_found){HPA_PROCESSES, "some are processes of one run"}
        : declared  ? (hpa_relation_found){declared, "they were declared to be separate runs"}
                    : hpa_relation_of(pool, runs);
    set.relation = found.relation;
    set.reason = found.reason;
    return set;
}
