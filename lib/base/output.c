#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FLUSH_BYTES = 128 * 1024 };

hpa_output *hpa_output_new(hpa_pool *pool, hpa_consumer *consume, void *state)
{
    hpa_output *output = HPA_NEW(pool, hpa_output, 1);
    *output = (hpa_output){.pool = pool, .consume = consume, .consumer_state = state};
    return output;
}

hpa_output *hpa_output_to_memory(hpa_pool *pool)
{
    return hpa_output_new(pool, NULL, NULL);
}

static void flush(hpa_output *output, bool last)
{
    if (!output->consume || (!last && output->pending.count < FLUSH_BYTES))
        return;
    output->consume(output, hpa_buffer_text(&output->pending), last);
    output->pending.count = 0;
}

void hpa_output_finish(hpa_output *output)
{
    flush(output, true);
}

void hpa_write(hpa_output *output, hpa_text bytes)
{
    hpa_append(output->pool, &output->pending, bytes);
    flush(output, false);
}

void hpa_put(hpa_output *output, const char *string)
{
    hpa_write(output, hpa_text_of(string));
}

void hpa_put_repeated(hpa_output *output, const char *string, size_t times)
{
    hpa_text piece = hpa_text_of(string);
    size_t length = piece.length, bytes = length * times;
    if (!bytes)
        return;
    HPA_RESERVE(output->pool, output->pending, output->pending.count + bytes);
    char *start = output->pending.items + output->pending.count;
    memcpy(start, piece.data, length);
    for (size_t done = length; done < bytes; done *= 2)
        memcpy(start + done, start, HPA_MIN(done, bytes - done));
    output->pending.count += bytes;
    flush(output, false);
}

void hpa_put_number(hpa_output *output, uint64_t number)
{
    char digits[20], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    hpa_write(output, hpa_between(start, end));
}

void hpa_print(hpa_output *output, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hpa_append_list(output->pool, &output->pending, format, arguments);
    va_end(arguments);
    flush(output, false);
}

typedef struct {
    int descriptor;
    const char *name;
    const char *temporary, *target; /* set while a file waits to take another's place */
} destination;

static noreturn void fail_to_write(hpa_pool *pool, const char *name)
{
    hpa_fail(pool, HPA_BAD_OUTPUT, "cannot write %s: %s", name, strerror(errno));
}

static void write_to_destination(hpa_output *output, hpa_text bytes, bool last)
{
    destination *file = output->consumer_state;
    while (bytes.length) {
        ssize_t written = write(file->descriptor, bytes.data, bytes.length);
        if (written >= 0)
            bytes = hpa_after(bytes, (size_t)written);
        else if (errno == EPIPE)
            return;
        else if (errno != EINTR)
            fail_to_write(output->pool, file->name);
    }
    if (last && file->temporary) {
        if (fsync(file->descriptor) != 0 || rename(file->temporary, file->target) != 0)
            fail_to_write(output->pool, file->name);
        file->temporary = NULL;
    }
}

hpa_output *hpa_output_to_descriptor(hpa_pool *pool, int descriptor, const char *name)
{
    destination *file = HPA_NEW(pool, destination, 1);
    *file = (destination){.descriptor = descriptor, .name = name};
    return hpa_output_new(pool, write_to_destination, file);
}

static void close_destination(void *argument)
{
    const destination *file = argument;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (file->temporary)
        unlink(file->temporary);
}

/* Beside the target, so that the rename stays within one file system. Unlike mkstemp, open
 * gives the permissions that the user's umask asks for. */
static void open_temporary(hpa_pool *pool, destination *file)
{
    const char *slash = strrchr(file->target, '/');
    int directory_length = slash ? (int)(slash + 1 - file->target) : 0;
    for (unsigned attempt = 0; file->descriptor < 0; attempt++) {
        const char *name = hpa_format(pool, "%.*s.hpanalyze-%ld-%u.tmp", directory_length,
                                      file->target, (long)getpid(), attempt);
        file->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file->descriptor >= 0)
            file->temporary = name;
        else if (errno != EEXIST)
            fail_to_write(pool, file->name);
    }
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
    /* Writing through a symbolic link keeps the link. */
    file->target = exists ? realpath(path, hpa_alloc(pool, PATH_MAX, 1)) : path;
    if (!file->target)
        fail_to_write(pool, path);
    open_temporary(pool, file);
    if (exists && fchmod(file->descriptor, status.st_mode & 0777) != 0)
        fail_to_write(pool, path);
    return output;
}
