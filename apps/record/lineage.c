#include "record/lineage.h"

#include "base/hash.h"
#include "record/process.h"

#include <sys/wait.h>

typedef struct {
    const char *name; /* interned; NULL for none */
    obstacle found;
} program;

typedef struct {
    process_key key, parent;
    const char *name;       /* of its latest program that was recorded */
    const char *first_name; /* until its parent says that it started it */
    program awaited;        /* it has not reported yet */
    bool has_exited, has_status;
    int status;
} process;

struct lineage {
    hpa_pool *pool;
    hpa_interner names;
    HPA_VEC(process) processes;
    hpa_map latest; /* by key */
    HPA_VEC(program) unseen;
};

lineage *lineage_new(hpa_pool *pool)
{
    lineage *self = HPA_NEW(pool, lineage, 1);
    self->pool = pool;
    return self;
}

static const char *interned(lineage *self, const char *name)
{
    uint32_t id = hpa_intern(self->pool, &self->names, hpa_text_of(*name ? name : "a program"));
    return self->names.keys.items[id].data;
}

uint32_t process_number(const lineage *self, process_key key)
{
    return hpa_map_get(&self->latest, key);
}

static process *find(const lineage *self, process_key key)
{
    uint32_t number = process_number(self, key);
    return number == HPA_NONE ? NULL : &self->processes.items[number];
}

static process *add(lineage *self, process_key key)
{
    hpa_map_remove(&self->latest, key);
    hpa_map_put(self->pool, &self->latest, key, (uint32_t)self->processes.count);
    HPA_PUSH(self->pool, self->processes, (process){.key = key});
    return &HPA_LAST(self->processes);
}

/* NULL if the pid now belongs to a new process. */
static process *find_running(const lineage *self, process_key key)
{
    process *known = find(self, key);
    return known && !known->has_status && (!known->has_exited || known->awaited.name) ? known
                                                                                      : NULL;
}

void note_obstacle(lineage *self, const char *name, obstacle found)
{
    name = interned(self, name);
    HPA_EACH (known, self->unseen)
        if (known->name == name)
            return;
    HPA_PUSH(self->pool, self->unseen, (program){name, found});
}

/* If another program reports than the one with the obstacle, that one ran unseen and called exec.
 * A Go program that uses C reports, but its own heap stays unseen. */
static void compare_with_report(lineage *self, program awaited, const char *reported)
{
    if (awaited.found && (awaited.name != reported || awaited.found == OBSTACLE_GO))
        note_obstacle(self, awaited.name, awaited.found);
}

uint32_t note_start(lineage *self, process_key key, process_key parent, bool is_fork,
                    const char *name, obstacle found)
{
    name = interned(self, name);
    process *started = is_fork ? NULL : find_running(self, key);
    if (!started) {
        started = add(self, key);
        started->first_name = is_fork ? NULL : name;
    }
    compare_with_report(self, started->awaited, name);
    if (found)
        note_obstacle(self, name, found);
    started->parent = parent;
    started->name = name;
    started->awaited = (program){0};
    started->has_exited = false;
    return process_number(self, key);
}

void note_exec(lineage *self, process_key key, const char *name, obstacle found)
{
    process *caller = find_running(self, key);
    (caller ? caller : add(self, key))->awaited = (program){interned(self, name), found};
}

void note_failed_exec(lineage *self, process_key key)
{
    process *caller = find(self, key);
    if (caller)
        caller->awaited = (program){0};
}

void note_spawn(lineage *self, process_key key, const char *name, obstacle found)
{
    program awaited = {interned(self, name), found};
    process *child = find(self, key);
    if (child && child->first_name) {
        compare_with_report(self, awaited, child->first_name);
        child->first_name = NULL;
    } else {
        add(self, key)->awaited = awaited;
    }
}

void note_exit(lineage *self, process_key key)
{
    process *ending = find(self, key);
    if (ending)
        ending->has_exited = true;
}

void note_status(lineage *self, process_key key, int status)
{
    process *ended = find(self, key);
    if (!ended || (ended->has_status && ended->status != status))
        ended = add(self, key);
    ended->has_status = true;
    ended->status = status;
}

void note_shell_status(lineage *self, process_key parent, int status)
{
    if (!WIFSIGNALED(status))
        return;
    size_t after = self->processes.count;
    for (; after; after--) {
        const process *child = &self->processes.items[after - 1];
        if (child->parent == parent && child->first_name && !child->has_exited
            && !child->has_status)
            break;
    }
    process *shell = after ? &self->processes.items[after - 1] : add(self, 0);
    shell->has_status = true;
    shell->status = status;
}

/* ---- The verdicts ---- */

const char *obstacle_text(obstacle found)
{
    static const char *const TEXTS[OBSTACLES] = {
        [OBSTACLE_NONE] = "it never loaded the recorder, so it may have failed to start, or have "
                          "file capabilities; try --with dhat",
        [OBSTACLE_STATIC] = "it is a static binary, whose malloc no profiler can replace; link it "
                            "dynamically",
        [OBSTACLE_SET_ID] = "it is set-user-ID or set-group-ID, so the loader ignores the "
                            "recorder; record a copy without that bit",
        [OBSTACLE_OTHER_MACHINE] = "it is a 32-bit program, or one for another processor; build it "
                                   "for this one, or use --with dhat",
        [OBSTACLE_OTHER_LIBC] = "it uses another C library than hpanalyze does, such as musl; "
                                "build it with this system's, or use --with dhat",
        [OBSTACLE_SANITIZER] = "it is built with a sanitizer such as ASan, which replaces malloc; "
                               "give hpanalyze its LeakSanitizer report, or build it without",
        [OBSTACLE_OUT_OF_REACH] = "it was started after a change of user, root folder or "
                                  "namespace, from where the recorder cannot be opened; start "
                                  "`hpanalyze run` after that change",
        [OBSTACLE_OWN_ALLOCATOR] = "it has an allocator inside its executable; link the allocator "
                                   "as a shared library, or give hpanalyze the allocator's own "
                                   "profile",
        [OBSTACLE_GO] = "it is a Go program, whose heap does not come from malloc; give hpanalyze "
                        "a profile that Go's runtime/pprof wrote",
        [OBSTACLE_RAW_CALL] = "it made the system call execve or exit without the C library, so "
                              "another program may have run unrecorded; use --with dhat",
    };
    return TEXTS[found];
}

static bool is_crash(int status)
{
    return WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status));
}

const char *unseen_programs_text(hpa_pool *pool, const lineage *self, bool has_ended)
{
    enum { MOST_NAMED = 3 };
    lineage *all = lineage_new(pool);
    HPA_EACH (each, self->unseen)
        note_obstacle(all, each->name, each->found);
    HPA_EACH (each, self->processes) {
        /* A signal may end a program before it has had the time to report. */
        bool is_excused = !has_ended || (each->has_status && WIFSIGNALED(each->status));
        if (each->awaited.name && (each->awaited.found || !is_excused))
            note_obstacle(all, each->awaited.name, each->awaited.found);
        else if (has_ended && each->name && !each->awaited.name && !each->has_exited
                 && each->has_status && WIFEXITED(each->status))
            note_obstacle(all, each->name, OBSTACLE_RAW_CALL);
    }
    hpa_buffer text = {0};
    for (size_t i = 0; i < HPA_MIN(all->unseen.count, (size_t)MOST_NAMED); i++)
        hpa_append_item(pool, &text, ". Nor into ",
                        hpa_format(pool, "%s: %s", all->unseen.items[i].name,
                                   obstacle_text(all->unseen.items[i].found)));
    if (all->unseen.count > MOST_NAMED)
        hpa_append_item(pool, &text, ". Nor into ",
                        hpa_format(pool, "%zu more", all->unseen.count - MOST_NAMED));
    return text.count ? hpa_format(pool, "the recorder could not see into %s",
                                   hpa_buffer_string(pool, &text))
                      : NULL;
}

const char *crash_text(hpa_pool *pool, const lineage *self, bool has_ended)
{
    HPA_EACH (each, self->processes) {
        const char *name = each->awaited.name ? each->awaited.name : each->name;
        bool has_vanished = has_ended && each->name && !each->awaited.name && !each->has_exited;
        if (each->has_status ? !is_crash(each->status) : !has_vanished)
            continue;
        return hpa_format(pool, "%s (process %" PRIu32 ") %s", name ? name : "a child",
                          (uint32_t)each->key,
                          each->has_status ? failure_text(pool, each->status)
                                           : "ended without calling exit, so it may have crashed");
    }
    return NULL;
}
