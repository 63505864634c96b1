#include "record/unseen.h"

#include "record/executable.h"
#include "record/family.h"
#include "record/process.h"
#include "record/with_runtime.h"

#include <unistd.h>

enum { MIB = 1024 * 1024 };

/* What the samples showed of one process while it ran one executable. */
typedef struct {
    uint32_t process, executable;
    uint32_t before_exec;  /* the same process's earlier stage, or HPA_NONE */
    uint64_t most_private; /* under Valgrind, without the heap and Valgrind's own memory */
    bool has_levelled;     /* a later sample found about as much, so it was not caught mid-rise */
    uint64_t last_anonymous, most_shared, peak_rss, faulted;
} stage;

struct memory_watch {
    hpa_pool *pool;
    bool is_under_valgrind;
    int64_t start;
    family family;
    hpa_interner paths;
    HPA_VEC(executable) executables; /* for each path */
    HPA_VEC(stage) stages;
    hpa_map latest_stages; /* by process id */
};

enum { NS_PER_MS = 1000000, NS_PER_SECOND = 1000000000 };

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

memory_watch *memory_watch_new(hpa_pool *pool, bool is_under_valgrind)
{
    memory_watch *self = HPA_NEW(pool, memory_watch, 1);
    *self = (memory_watch){.pool = pool,
                           .is_under_valgrind = is_under_valgrind,
                           .start = nanoseconds(CLOCK_MONOTONIC)};
    return self;
}

static uint32_t executable_at(memory_watch *self, hpa_text path)
{
    uint32_t id = hpa_intern(self->pool, &self->paths, path);
    if (id == self->executables.count)
        HPA_PUSH(self->pool, self->executables,
                 inspect_executable(self->pool, self->paths.keys.items[id].data));
    return id;
}

const executable *inspected_executable(memory_watch *self, const char *path)
{
    uint32_t id = executable_at(self, hpa_text_of(path));
    return &self->executables.items[id];
}

static stage *latest_stage(const memory_watch *self, uint32_t process)
{
    uint32_t index = hpa_map_get(&self->latest_stages, process);
    return index == HPA_NONE ? NULL : &self->stages.items[index];
}

static stage *stage_running(memory_watch *self, uint32_t process, hpa_text path)
{
    uint32_t id = executable_at(self, path);
    stage *latest = latest_stage(self, process);
    if (latest && latest->executable == id)
        return latest;
    uint32_t earlier = latest ? hpa_map_remove(&self->latest_stages, process) : HPA_NONE;
    hpa_map_put(self->pool, &self->latest_stages, process, (uint32_t)self->stages.count);
    HPA_PUSH(self->pool, self->stages,
             (stage){.process = process, .executable = id, .before_exec = earlier});
    return &HPA_LAST(self->stages);
}

/* ---- Sampling ---- */

static void add_sample(stage *self, uint64_t private_bytes)
{
    if (private_bytes + MIB >= self->most_private)
        self->has_levelled = private_bytes <= self->most_private + MIB;
    self->most_private = HPA_MAX(self->most_private, private_bytes);
}

/*
 * Adds up the program's own anonymous pages in /proc/PID/smaps. Valgrind maps its working memory
 * and the heap that it serves as "rwx". It does so for the program's brk segment too, which is the
 * lowest such mapping. Its static data is in the mappings of `tool` and the nameless one after
 * them. The lowest file that is mapped is the program's executable.
 */
static uint64_t private_bytes_under_valgrind(hpa_text smaps, const char *tool, hpa_text *program)
{
    uint64_t total = 0;
    bool counts = false, follows_tool = false, has_passed_brk = false;
    for (hpa_text line; hpa_take_field(&smaps, "\n", &line);) {
        if (counts && hpa_starts(line, "Anonymous:"))
            total += size_after(line, ":");
        uint64_t address;
        if (!hpa_take_hex(&line, &address) || !hpa_take(&line, "-"))
            continue;
        enum { END_ADDRESS, PERMISSIONS, OFFSET, DEVICE, INODE, FIELDS };
        hpa_text fields[FIELDS] = {{0}};
        for (size_t i = 0; i < FIELDS; i++)
            hpa_take_field(&line, " ", &fields[i]);
        hpa_text path = hpa_trim(line);
        bool is_tool = hpa_equals(path, tool),
             is_rwx = !path.length && hpa_starts(fields[PERMISSIONS], "rwx");
        counts = !is_tool && !(follows_tool && !path.length) && !(is_rwx && has_passed_brk);
        has_passed_brk |= is_rwx;
        follows_tool = is_tool;
        if (!program->length && hpa_starts(path, "/"))
            *program = path;
    }
    return total;
}

static void sample_valgrind(memory_watch *self, hpa_pool *scratch, uint32_t process,
                            const char *tool, uint64_t anonymous)
{
    /* Until the tool runs, the process is only Valgrind's launcher. */
    if (!hpa_matches_any("massif-*|dhat-*|memcheck-*", hpa_base_name(tool)))
        return;
    /* Reading smaps walks the page tables, so it is done only when something has changed. */
    stage *latest = latest_stage(self, process);
    if (latest && latest->last_anonymous == anonymous)
        return;
    hpa_text program = {0};
    uint64_t private_bytes =
        private_bytes_under_valgrind(process_file(scratch, process, "smaps"), tool, &program);
    if (!program.length || hpa_equals(program, tool))
        return;
    latest = stage_running(self, process, program);
    latest->last_anonymous = anonymous;
    add_sample(latest, private_bytes);
}

static void sample_process(memory_watch *self, hpa_pool *scratch, uint32_t process)
{
    uint32_t thread = process;
    hpa_text status = memory_status(scratch, &thread);
    const char *path = process_executable(scratch, thread);
    uint64_t anonymous = size_after(status, "\nRssAnon:");
    if (!path || !anonymous)
        return;
    if (self->is_under_valgrind) {
        sample_valgrind(self, scratch, process, path, anonymous);
        return;
    }
    stage *latest = stage_running(self, process, hpa_text_of(path));
    uint64_t shared = size_after(status, "\nRssFile:") + size_after(status, "\nRssShmem:");
    latest->most_shared = HPA_MAX(latest->most_shared, shared);
    latest->peak_rss = size_after(status, "\nVmHWM:");
    add_sample(latest, anonymous);
}

struct timespec sample_memory(memory_watch *self)
{
    /* A young run is sampled more often, and sampling takes at most a twentieth of a processor. */
    enum { SHORTEST_MS = 2, LONGEST_MS = 20, AGE_PER_PAUSE = 100, PAUSE_PER_COST = 20 };
    int64_t before = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    update_family(self->pool, &self->family);
    HPA_EACH (process, self->family.members) {
        hpa_pool *scratch = hpa_pool_new(self->pool);
        sample_process(self, scratch, *process);
        hpa_pool_free(scratch);
    }
    int64_t cost = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - before,
            pause = (nanoseconds(CLOCK_MONOTONIC) - self->start) / AGE_PER_PAUSE;
    pause = HPA_MAX(pause, (int64_t)SHORTEST_MS * NS_PER_MS);
    pause = HPA_MIN(pause, (int64_t)LONGEST_MS * NS_PER_MS);
    pause = HPA_MAX(pause, cost * PAUSE_PER_COST);
    return (struct timespec){.tv_sec = pause / NS_PER_SECOND, .tv_nsec = pause % NS_PER_SECOND};
}

void note_ended_process(memory_watch *self, uint32_t process)
{
    stage *latest = latest_stage(self, process);
    if (latest)
        latest->faulted = page_faults(self->pool, process) * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* ---- The result ---- */

typedef struct {
    hpa_process_usage usage;
    uint64_t recorder_bytes; /* what the recorder keeps inside the process */
    uint64_t peak_rss;       /* as far as the recorder can tell, or 0 */
} recorded_heap;

static uint64_t excess(uint64_t amount, uint64_t explained)
{
    return amount > explained ? amount - explained : 0;
}

/* For a recorder that leaves the heap to the program's allocator. The peak RSS reveals what came
 * between two samples or after the last. It includes mapped files, which take far fewer page faults
 * than private memory does, so the number of faults limits what is concluded from it. */
static uint64_t private_bytes_beside_heap(const stage *seen, recorded_heap heap)
{
    /* The allocator's header and padding. */
    enum { BYTES_PER_BLOCK = 32 };
    uint64_t peak_rss = HPA_MAX(seen->peak_rss, heap.peak_rss);
    uint64_t inferred = HPA_MIN(excess(peak_rss, seen->most_shared), seen->faulted);
    return excess(HPA_MAX(seen->most_private, inferred),
                  heap.usage.most_bytes + BYTES_PER_BLOCK * heap.usage.most_blocks
                      + heap.recorder_bytes);
}

static uint64_t unseen_bytes(const memory_watch *self, const stage *seen, recorded_heap heap)
{
    uint64_t amount =
        self->is_under_valgrind ? seen->most_private : private_bytes_beside_heap(seen, heap);
    bool is_notable = amount >= HPA_LEAST_UNSEEN_BYTES;
    /* The samples are all that is known of such a program, and they may have missed its peak. */
    if (hides_its_heap(self->executables.items[seen->executable].cause))
        return is_notable && seen->has_levelled ? amount : HPA_UNKNOWN_AMOUNT;
    return is_notable ? amount : 0;
}

/* A process may have ended, or called exec and ended, before a sample was taken. If its command
 * names a program that the samples did not show, and that matters, it gets a stage for that. */
static void add_missed_stage(memory_watch *self, uint32_t process, const hpa_profile *profile)
{
    hpa_text command = hpa_text_of(profile->properties[HPA_PROPERTY_COMMAND]), name;
    const char *path = hpa_take_field(&command, " ", &name)
                           ? find_program(self->pool, hpa_copy(self->pool, name))
                           : NULL;
    if (!path)
        return;
    uint32_t named = executable_at(self, hpa_text_of(path));
    const stage *latest = latest_stage(self, process);
    if (!latest
        || (hides_its_heap(self->executables.items[named].cause)
            && !hides_its_heap(self->executables.items[latest->executable].cause)))
        stage_running(self, process, hpa_text_of(path));
    /* Without a sample, we do not know how much of the peak RSS was code. The reader has allowed
     * for that, so the RSS counts only if the reader found memory outside the heap too. */
    if (!latest && profile->coverage.unseen_bytes)
        HPA_LAST(self->stages).faulted = UINT64_MAX;
}

/* Returns whether the process was sampled, and all its programs take malloc from a library. */
static bool note_largest_amount(const memory_watch *self, uint32_t process, recorded_heap heap,
                                hpa_profile *profile)
{
    hpa_coverage *coverage = &profile->coverage;
    uint32_t index = hpa_map_get(&self->latest_stages, process);
    bool sees_malloc = index != HPA_NONE;
    for (; index != HPA_NONE; index = self->stages.items[index].before_exec) {
        const stage *seen = &self->stages.items[index];
        const executable *program = &self->executables.items[seen->executable];
        sees_malloc = sees_malloc && program->uses_shared_malloc;
        uint64_t amount = unseen_bytes(self, seen, heap);
        if (amount <= coverage->unseen_bytes)
            continue;
        coverage->unseen_bytes = amount;
        coverage->unseen_cause = program->cause;
        coverage->unseen_program = hpa_profile_string(profile, hpa_text_of(program->name));
    }
    return sees_malloc;
}

void describe_unseen_memory(memory_watch *self, uint32_t process, hpa_profile *profile)
{
    /* heaptrack keeps a table of its stacks in the program. */
    enum { BYTES_PER_STACK = 256 };
    add_missed_stage(self, process, profile);
    hpa_coverage *coverage = &profile->coverage;
    coverage->unseen_bytes = coverage->unseen_cause = 0;
    coverage->unseen_program = NULL;
    recorded_heap heap = {{.most_bytes = profile->totals[HPA_PEAK_BYTES],
                           .most_blocks = profile->facts[HPA_FACT_MOST_LIVE_BLOCKS]},
                          BYTES_PER_STACK * profile->records.count,
                          profile->facts[HPA_FACT_PEAK_RSS]};
    if (note_largest_amount(self, process, heap, profile))
        coverage->evidence |= HPA_BIT(HPA_SHOWS_ALLOCATOR);
}

void add_unseen_memory(memory_watch *self, const collected_process *process, hpa_profile *profile)
{
    /* Its caches of unwind rules and of sites, when they are full. */
    enum { RECORDER_BYTES = MIB };
    stage *latest = stage_running(self, process->pid, hpa_text_of(process->executable));
    warn_of_missing_frames(profile, self->executables.items[latest->executable].cause);
    if (!latest->faulted)
        latest->faulted = process->page_faults * (uint64_t)sysconf(_SC_PAGESIZE);
    /* The samples may have missed a mapping. It was resident as far as the page faults allow. */
    hpa_process_usage usage = process->usage;
    uint64_t most_resident = usage.most_bytes + usage.most_mapped + latest->most_shared;
    latest->peak_rss = HPA_MAX(latest->peak_rss, process->peak_rss);
    note_largest_amount(self, process->pid, (recorded_heap){usage, RECORDER_BYTES, most_resident},
                        profile);
}

void add_unrecorded_memory(memory_watch *self, const collected_processes *recorded,
                           hpa_profile *profile)
{
    hpa_map pids = {0};
    HPA_EACH (process, *recorded) {
        /* We cannot tell which of the sampled processes it is. */
        if (process->is_foreign)
            return;
        hpa_map_put(self->pool, &pids, process->pid, 0);
    }
    HPA_EACH (seen, self->stages)
        if (hpa_map_get(&pids, seen->process) == HPA_NONE)
            note_largest_amount(self, seen->process, (recorded_heap){0}, profile);
}
