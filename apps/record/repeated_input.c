#include "record/repeated_input.h"

#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

struct repeated_input {
    hpa_pool *pool;
    off_t start; /* in a file; otherwise -1 */
    int store;   /* of a pipe; otherwise -1 */
    bool has_ended, is_feeding;
    int failure; /* an errno */
    int reading, writing;
    pthread_t feeder;
};

static noreturn void fail_to_repeat(const repeated_input *self, int cause)
{
    hpa_fail(self->pool, HPA_BAD_OUTPUT, "cannot give every run the same standard input: %s",
             strerror(cause));
}

/* Closing the pipe's last reading end wakes the feeder, wherever it waits. */
static void stop_feeding(repeated_input *self)
{
    if (!self->is_feeding)
        return;
    close(self->reading);
    pthread_join(self->feeder, NULL);
    self->is_feeding = false;
}

static void close_input(void *argument)
{
    repeated_input *self = argument;
    stop_feeding(self);
    if (self->store >= 0)
        close(self->store);
}

repeated_input *repeated_input_new(hpa_pool *pool, const char *directory)
{
    repeated_input *self = HPA_NEW(pool, repeated_input, 1);
    *self = (repeated_input){.pool = pool, .start = -1, .store = -1};
    hpa_own(pool, self, close_input);
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0)
        fail_to_repeat(self, errno);
    if (S_ISREG(status.st_mode))
        self->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)) {
        char *path = hpa_format(pool, "%s/hpanalyze-XXXXXX", directory);
        self->store = hpa_make_temporary_file(path);
        if (self->store < 0)
            fail_to_repeat(self, errno);
        unlink(path);
    }
    return self;
}

static bool write_all(int descriptor, const char *bytes, ssize_t length)
{
    for (ssize_t written; length > 0; bytes += written, length -= written)
        if ((written = write(descriptor, bytes, (size_t)length)) < 0)
            return false;
    return true;
}

/* Waits for more of our own input, and stores it. Returns 0 once the input or the run has ended,
 * and -1 for an error. */
static ssize_t read_and_store(repeated_input *self, char *block, size_t size)
{
    struct pollfd waits[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = self->writing}};
    if (self->has_ended)
        return 0;
    if (poll(waits, HPA_COUNT(waits), -1) < 0)
        return -1;
    if (waits[1].revents)
        return 0;
    ssize_t length = read(STDIN_FILENO, block, size);
    self->has_ended = length == 0;
    return write_all(self->store, block, length) ? length : -1;
}

/* A thread that fills the run's pipe, first from the store and then from our own input. */
static void *feed(void *argument)
{
    repeated_input *self = argument;
    char block[1 << 16];
    ssize_t length;
    do {
        length = read(self->store, block, sizeof block);
        if (length == 0)
            length = read_and_store(self, block, sizeof block);
    } while (length > 0 && write_all(self->writing, block, length));
    self->failure = length < 0 ? errno : 0;
    close(self->writing);
    return NULL;
}

int start_input(repeated_input *self)
{
    if (self->start >= 0 && lseek(STDIN_FILENO, self->start, SEEK_SET) < 0)
        fail_to_repeat(self, errno);
    if (self->store < 0)
        return STDIN_FILENO;
    int ends[2];
    if (lseek(self->store, 0, SEEK_SET) < 0 || pipe(ends) != 0)
        fail_to_repeat(self, errno);
    self->reading = ends[0];
    self->writing = ends[1];
    fcntl(self->reading, F_SETFD, FD_CLOEXEC);
    fcntl(self->writing, F_SETFD, FD_CLOEXEC);
    /* All signals are for the thread that supervises the program. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = pthread_create(&self->feeder, NULL, feed, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        fail_to_repeat(self, failure);
    self->is_feeding = true;
    return self->reading;
}

void finish_input(repeated_input *self)
{
    stop_feeding(self);
    if (self->failure)
        fail_to_repeat(self, self->failure);
}
