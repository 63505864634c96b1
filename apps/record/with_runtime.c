#include "record/with_runtime.h"

#include "base/file_tree.h"
#include "base/stream.h"
#include "base/text_file.h"
#include "model/labels.h"
#include "record/memray_launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Node's default interval of 512 KiB would leave most budgets undecided. */
#define NODE_FLAGS "--heap-prof --heap-prof-interval=32768"
#define CAPTURE "capture"

/* A worker goes by its process's id with its own number appended, as in 812001. */
enum { WORKERS_PER_PROCESS = 1000 };

const char *runtime_prefix(const profiler *tool)
{
    return tool->kind == V8 ? "NODE_OPTIONS='" NODE_FLAGS "'" : "memray on";
}

/* ---- Starting ---- */

/* The variable also reaches a Node that a script or npm starts. */
static const char *node_options(hpa_pool *pool, const char *directory)
{
    hpa_buffer options = {0};
    hpa_append_format(pool, &options, "NODE_OPTIONS=%s " NODE_FLAGS " --heap-prof-dir=\"",
                      hpa_text_of(getenv("NODE_OPTIONS")).data);
    for (const char *at = directory; *at; at++)
        hpa_append_format(pool, &options, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at);
    hpa_append_string(pool, &options, "\"");
    return hpa_buffer_string(pool, &options);
}

static bool is_python(const char *path)
{
    return hpa_matches_any("python*", hpa_base_name(path));
}

/* Fedora calls it node-22, for example. */
static bool is_node(const char *path)
{
    return hpa_matches_any("node|nodejs|node-*|node2*", hpa_base_name(path));
}

/* The Python that a script's first line names, or NULL. */
static const char *interpreter_of(hpa_pool *pool, const char *script)
{
    enum { LONGEST_FIRST_LINE = 256 };
    static const hpa_limits LIMITS = {0};
    hpa_text head =
                 hpa_stream_peek(hpa_stream_open(pool, &LIMITS, script, NULL), LONGEST_FIRST_LINE),
             line, word;
    if (!hpa_take(&head, "#!") || !hpa_take_field(&head, "\n", &line))
        return NULL;
    while (hpa_take_field(&line, " ", &word))
        if (is_python(hpa_copy(pool, word)))
            return find_program(pool, hpa_copy(pool, hpa_trim(word)));
    return NULL;
}

/* memray runs inside the program's own Python, so that it is the one with the program's packages.
 */
static launch memray_launch(hpa_pool *pool, const hpa_strings *command, const char *program,
                            const char *directory)
{
    bool is_script = !is_python(program);
    launch python = {.path = is_script ? interpreter_of(pool, program) : program};
    if (!python.path)
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "memray records only Python, and %s is neither Python nor a script that starts "
                 "with #! and a Python; give a command such as `python3 app.py`",
                 command->items[0]);
    HPA_PUSH(pool, python.arguments, python.path);
    const char *const *word = command->items + 1, *const *end = command->items + command->count;
    /* Python's own options come before memray, and the script, -m or -c after it. */
    while (!is_script && word < end && hpa_matches_any("-*", *word)
           && !hpa_matches_any("-|-m*|-c*", *word)) {
        if (hpa_matches_any("-X|-W", *word) && word + 1 < end)
            HPA_PUSH(pool, python.arguments, *word++);
        HPA_PUSH(pool, python.arguments, *word++);
    }
    if (!is_script
        && (word == end || hpa_same(*word, "-")
            || (word + 1 == end && hpa_matches_any("-m|-c", *word))))
        hpa_fail(pool, HPA_UNSUPPORTED,
                 "memray needs a script, -m MODULE or -c CODE to run, as in `python3 app.py`");
    HPA_PUSH(pool, python.arguments, "-c");
    HPA_PUSH(pool, python.arguments, MEMRAY_LAUNCHER);
    HPA_PUSH(pool, python.arguments, hpa_format(pool, "%s/" CAPTURE, directory));
    if (is_script)
        HPA_PUSH(pool, python.arguments, program);
    for (; word < end; word++)
        HPA_PUSH(pool, python.arguments, *word);
    return python;
}

launch runtime_launch(hpa_pool *pool, const hpa_strings *command, const profiler *tool,
                      const char *directory)
{
    if (tool->kind == MEMRAY)
        return memray_launch(pool, command, tool->program, directory);
    launch node = {.path = tool->program, .arguments = *command};
    HPA_PUSH(pool, node.environment, node_options(pool, directory));
    return node;
}

/* ---- Reading ---- */

static int by_name(const void *left, const void *right)
{
    return strcmp(((const hpa_text *)left)->data, ((const hpa_text *)right)->data);
}

/* NULL if the file cannot be read, and `error` then says why. Messages call the file by its own
 * name, from which Node's process and thread are read too. */
static hpa_profile *read_file(const job *task, const char *directory, const char *name,
                              hpa_error *error)
{
    int descriptor = open(hpa_format(task->pool, "%s/%s", directory, name), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        hpa_fail(task->pool, HPA_BAD_INPUT, "cannot read %s/%s: %s", directory, name,
                 strerror(errno));
    hpa_options whole = *task->options;
    whole.has_span = whole.redacts = false;
    hpa_profile *profile = hpa_profile_read_descriptor(descriptor, name, &whole, error);
    close(descriptor);
    return profile || error->status != HPA_BAD_INPUT ? own_profile(task->pool, profile, error)
                                                     : NULL;
}

static noreturn void fail_for_no_profile(job *task, const profiler *tool, const char *failure)
{
    const char *advice =
        tool->kind == V8
            ? "only Node writes one, at its exit, and not if a signal kills it"
            : "if this Python lacks memray, install it with `python3 -m pip install memray`";
    if (failure)
        task->exit_status = EXIT_PROGRAM_FAILED;
    hpa_fail(task->pool, HPA_BAD_INPUT, "%s%s%s left no profile; %s", failure ? failure : "",
             failure ? ", and " : "", tool->title, advice);
}

/* `node --version` starts no heap, and writes no profile. */
static bool only_prints_version(const started_program *program)
{
    hpa_text option = hpa_after(
        program->command, HPA_MIN(strlen(program->command.data) + 1, program->command.length));
    return hpa_matches_any(is_python(program->path) ? "-V|--version" : "-v|--version", option.data);
}

/* `recorded` has the ids of the processes that left a profile. A child that runs another language
 * has no heap of the kind that the budgets are about. */
static void note_unrecorded(hpa_pool *pool, const profiler *tool, const program_log *started,
                            const hpa_map *recorded, hpa_profile *profile)
{
    const started_program *first = NULL;
    size_t count = 0;
    HPA_EACH (each, started->programs)
        if ((tool->kind == V8 ? is_node : is_python)(each->path) && !only_prints_version(each)
            && hpa_map_get(recorded, each->process) == HPA_NONE && !count++)
            first = each;
    if (first)
        hpa_omit(profile, HPA_MISSING_PROCESSES,
                 hpa_format(pool, "process %" PRIu32 " (%s)%s left no profile; %s", first->process,
                            hpa_base_name(first->path),
                            count > 1 ? hpa_format(pool, " and %zu more", count - 1) : "",
                            tool->kind == V8
                                ? "Node writes none if a signal kills it, or if it is started "
                                  "without the NODE_OPTIONS that it inherits"
                                : "memray follows fork, but not a Python that is started anew, as "
                                  "by subprocess or multiprocessing's spawn; record that one by "
                                  "itself"));
}

/* A process of Node goes by its script, such as "jest", if its command names one. */
static const char *script_of(const program_log *started, uint64_t process)
{
    uint32_t index = hpa_map_get(&started->latest, process);
    if (index == HPA_NONE)
        return "node";
    hpa_text command = started->programs.items[index].command;
    const char *word = command.data + strlen(command.data) + 1;
    while (word < hpa_end(command) && hpa_matches_any("--*", word))
        word += strlen(word) + 1;
    bool is_script = word < hpa_end(command) && !strpbrk(word, " (")
                     && hpa_matches_any("/*|./*|*node_modules/*|*.js|*.mjs|*.cjs|*.ts", word);
    return is_script ? hpa_base_name(word) : "node";
}

/* These are the labels that our own recorder gives, so that the summary lists the programs. */
static void label_node(hpa_pool *pool, const char *script, recorded_process *process)
{
    hpa_label labels[] = {{HPA_LABEL_PROCESS, hpa_format(pool, "%" PRIu64, process->id)},
                          {HPA_LABEL_PROGRAM, script}};
    hpa_labels_id id = hpa_intern_labels(process->profile, labels, HPA_COUNT(labels));
    HPA_EACH (record, process->profile->records)
        record->labels = id;
    process->name = hpa_format(pool, "%s (%s)", process->name, script);
}

void read_runtime_profiles(job *task, const profiler *tool, const char *directory, pid_t program,
                           const program_log *started, recording *result)
{
    hpa_pool *pool = task->pool;
    hpa_buffer command = {0};
    HPA_EACH (word, task->inputs)
        hpa_append_item(pool, &command, " ", *word);
    hpa_file_tree *files = hpa_file_tree_of(pool, directory);
    HPA_SORT(files->names.keys, by_name);
    const char *unreadable = NULL;
    hpa_map recorded = {0};
    HPA_EACH (file, files->names.keys) {
        if (!hpa_matches_any(CAPTURE "*|*.heapprofile", file->data))
            continue;
        hpa_error error;
        hpa_profile *profile = read_file(task, directory, file->data, &error);
        if (!profile) {
            unreadable = hpa_copy(pool, hpa_text_of(error.message));
            continue;
        }
        hpa_coverage *coverage = &profile->coverage;
        hpa_set_property(profile, HPA_PROPERTY_COMMAND, hpa_buffer_string(pool, &command));
        coverage->has_sequence = false; /* each heap has only this one file */
        coverage->evidence |= HPA_BIT(HPA_SHOWS_WHOLE_RUN);
        recorded_process process = {.name = hpa_format(pool, "process %" PRIu64, coverage->pid),
                                    .id = coverage->pid,
                                    .profile = profile};
        /* A worker thread of Node has a heap of its own, and its process's id. */
        bool is_worker = coverage->address_space > 1;
        if (is_worker) {
            process.name =
                hpa_format(pool, "%s, worker %" PRIu64, process.name, coverage->address_space - 1);
            process.id = process.id * WORKERS_PER_PROCESS + coverage->address_space - 1;
        }
        if (tool->kind == V8)
            label_node(pool, script_of(started, coverage->pid), &process);
        /* memray follows fork but not exec, so a child's capture is never of a new program. */
        if (tool->kind == V8 ? !is_worker : coverage->pid == (uint64_t)program)
            hpa_map_put(pool, &recorded, coverage->pid, 0);
        HPA_PUSH(pool, result->processes, process);
        if (process.id == (uint64_t)program) {
            HPA_LAST(result->processes) = result->processes.items[0];
            result->processes.items[0] = process;
        }
    }
    if (!result->processes.count)
        fail_for_no_profile(task, tool, result->failure ? result->failure : unreadable);
    if (unreadable)
        hpa_omit(result->processes.items[0].profile, HPA_MISSING_PROCESSES,
                 hpa_format(pool, "%s started processes that %s did not record: %s",
                            task->inputs.items[0], tool->title, unreadable));
    note_unrecorded(pool, tool, started, &recorded, result->processes.items[0].profile);
}

/* ---- When malloc is recorded instead ---- */

void warn_of_missing_frames(hpa_profile *profile, hpa_unseen_cause runtime)
{
    static const struct {
        const char *language, *remedy;
    } RUNTIMES[HPA_UNSEEN_CAUSES] = {
        [HPA_UNSEEN_GO] = {"Go", "give a profile that Go's runtime/pprof wrote"},
        [HPA_UNSEEN_NODE] = {"JavaScript", "record with `hpanalyze run --with v8`"},
        [HPA_UNSEEN_JAVA] = {"Java",
                             "record with async-profiler's `asprof -e alloc --total -o collapsed`"},
        [HPA_UNSEEN_PYTHON] = {"Python", "record with `hpanalyze run --with memray`"}};
    if (RUNTIMES[runtime].language)
        hpa_warn(profile, "native-frames-only",
                 hpa_format(profile->pool,
                            "the stacks have only native code, and lack the program's %s "
                            "functions; to see those, %s",
                            RUNTIMES[runtime].language, RUNTIMES[runtime].remedy));
}
