#include "base/output_file.h"

#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    const char *name;

    /* Of a file that is written beside its place, and then renamed. */
    const char *target, *temporary;
    bool replaces;
    mode_t mode; /* of the file that it replaces */
    hpa_interrupts interrupts;
} destination;

static noreturn void fail_to_write(hpa_pool *pool, const char *name)
{
    hpa_fail(pool, HPA_BAD_OUTPUT, "cannot write %s: %s", name, strerror(errno));
}

static void write_bytes(hpa_output *output, hpa_text bytes, bool last)
{
    const destination *file = output->consumer_state;
    while (bytes.length) {
        ssize_t written = write(file->descriptor, bytes.data, bytes.length);
        if (written >= 0)
            bytes = hpa_after(bytes, (size_t)written);
        else if (errno == EPIPE && last)
            return;
        else if (errno == EPIPE)
            hpa_fail(output->pool, HPA_STOPPED, "nobody reads %s any more", file->name);
        else if (errno != EINTR)
            fail_to_write(output->pool, file->name);
    }
}

hpa_output *hpa_output_to_descriptor(hpa_pool *pool, int descriptor, const char *name)
{
    destination *file = HPA_NEW(pool, destination, 1);
    *file = (destination){.descriptor = descriptor, .name = name};
    sigemptyset(&file->interrupts.held);
    return hpa_output_new(pool, write_bytes, file);
}

/* With its last slash; empty for a plain name. */
static const char *directory_of(hpa_pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? hpa_copy(pool, hpa_between(path, slash + 1)) : "";
}

/* Beside the target, so that the rename stays within one file system. Unlike mkstemp, open
 * gives the permissions that the user's umask asks for. */
static void open_temporary(hpa_pool *pool, destination *file)
{
    file->interrupts = hpa_hold_interrupts();
    for (unsigned attempt = 0; file->descriptor < 0; attempt++) {
        const char *name = hpa_format(pool, "%s.hpanalyze-%ld-%u.tmp",
                                      directory_of(pool, file->target), (long)getpid(), attempt);
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            file->temporary = name;
        else if (errno != EEXIST)
            fail_to_write(pool, file->name);
    }
    if (file->replaces && fchmod(file->descriptor, file->mode) != 0)
        fail_to_write(pool, file->name);
}

/* The temporary file is made with the first bytes, so that the work before them can be interrupted
 * at once. From then on an interrupt waits for the next bytes. */
static void write_and_rename(hpa_output *output, hpa_text bytes, bool last)
{
    destination *file = output->consumer_state;
    if (file->descriptor < 0)
        open_temporary(output->pool, file);
    if (hpa_is_interrupted(&file->interrupts))
        hpa_fail(output->pool, HPA_STOPPED, "interrupted while writing %s", file->name);
    write_bytes(output, bytes, last);
    if (!last)
        return;
    if (fsync(file->descriptor) != 0 || rename(file->temporary, file->target) != 0)
        fail_to_write(output->pool, file->name);
    file->temporary = NULL;
    hpa_release_interrupts(&file->interrupts);
}

static void close_destination(void *argument)
{
    destination *file = argument;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
    hpa_release_interrupts(&file->interrupts);
}

/* Where symbolic links lead. Unlike realpath, it follows one to a file that does not exist yet. */
static const char *link_target(hpa_pool *pool, const char *path)
{
    enum { MOST_LINKS = 40 };
    const char *target = path;
    char link[PATH_MAX];
    ssize_t length;
    for (int count = 0; (length = readlink(target, link, sizeof link)) > 0; count++) {
        errno = ELOOP;
        if (count == MOST_LINKS)
            fail_to_write(pool, path);
        target = hpa_format(pool, "%s%.*s", *link == '/' ? "" : directory_of(pool, target),
                            (int)length, link);
    }
    return target;
}

hpa_output *hpa_output_to_file(hpa_pool *pool, const char *path)
{
    hpa_output *output = hpa_output_to_descriptor(pool, -1, path);
    destination *file = hpa_own(pool, output->consumer_state, close_destination);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && (!S_ISREG(status.st_mode) || hpa_matches_any("/dev/std*|/dev/fd/*", path))) {
        /* A device, a pipe or the shell's own redirection cannot be replaced. */
        file->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
        if (file->descriptor < 0)
            fail_to_write(pool, path);
        return output;
    }
    /* A rename asks only the directory, and would replace a file that `>` could not write. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        fail_to_write(pool, path);
    file->target = link_target(pool, path);
    file->replaces = exists;
    file->mode = exists ? status.st_mode & 0777 : 0;
    output->consume = write_and_rename;
    return output;
}

void hpa_require_writable(hpa_pool *pool, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        fail_to_write(pool, path);
    /* The reader of a named pipe would take a trial for the end of its input. */
    if (exists && S_ISFIFO(status.st_mode))
        return;
    hpa_pool *scratch = hpa_pool_new(pool);
    destination *file = hpa_output_to_file(scratch, path)->consumer_state;
    if (file->descriptor < 0)
        open_temporary(scratch, file);
    hpa_pool_free(scratch);
}

static bool is_same_file(const char *path, const char *other, mode_t type)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && (one.st_mode & S_IFMT) == type
           && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

bool hpa_is_same_output(hpa_pool *pool, const char *path, const char *other)
{
    if (access(path, F_OK) == 0)
        return is_same_file(path, other, S_IFREG);
    path = link_target(pool, path);
    other = link_target(pool, other);
    const char *directory = directory_of(pool, path), *other_directory = directory_of(pool, other);
    return hpa_same(path + strlen(directory), other + strlen(other_directory))
           && is_same_file(hpa_format(pool, "%s.", directory),
                           hpa_format(pool, "%s.", other_directory), S_IFDIR);
}
