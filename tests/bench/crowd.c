/* The program that tests/bench/scaling records. `crowd KIND N` makes N things of one kind. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PAGE = 4096, DIGITS = 14 };

static void *volatile kept;

/* Each number gets a stack of its own, whose calls spell it in binary. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void *allocate_for(long number, int digits, size_t size)
{
    if (!digits)
        return memset(malloc(size), 1, size);
    if (number % 2)
        return allocate_for(number / 2, digits - 1, size);
    kept = NULL;
    return allocate_for(number / 2, digits - 1, size);
}

/* Small blocks from many stacks pin the pages of the large ones that are freed between them. */
static void pin_pages(long count, long stacks)
{
    void **freed = calloc((size_t)count, sizeof *freed);
    for (long n = 0; n < count; n++) {
        freed[n] = allocate_for(0, 0, 1000);
        kept = allocate_for(n % stacks, stacks > 1 ? DIGITS : 0, 24);
    }
    for (long n = 0; n < count; n++)
        free(freed[n]);
    free(freed);
}

/* With `overlap`, the children wait until all of them have started. */
static void fork_children(long count, int overlap)
{
    int ends[2];
    char nothing;
    if (pipe(ends))
        exit(1);
    pin_pages(100, 10);
    for (long n = 0; n < count; n++) {
        if (!fork()) {
            close(ends[1]);
            pin_pages(10, 10);
            exit(overlap && read(ends[0], &nothing, 1));
        }
        if (!overlap)
            wait(NULL);
    }
    close(ends[1]);
    while (wait(NULL) > 0)
        continue;
}

static void *work_under_name(void *name)
{
    pthread_setname_np(pthread_self(), name);
    pin_pages(10, 10);
    return NULL;
}

static void start_threads(long count)
{
    for (long n = 0; n < count; n++) {
        char name[32];
        pthread_t thread;
        (void)snprintf(name, sizeof name, "worker-%ld", n);
        if (pthread_create(&thread, NULL, work_under_name, name) || pthread_join(thread, NULL))
            exit(1);
    }
}

/* An unmapped page after each keeps the kernel from joining them. */
static void map_pages(long count)
{
    for (long n = 0; n < count; n++) {
        char *pages =
            mmap(NULL, 3UL * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        *pages = 1;
        munmap(pages + PAGE, PAGE);
    }
}

/* The collector surveys the pages about four times a second. */
static void grow_slowly(long surveys)
{
    for (long n = 0; n < surveys; n++) {
        pin_pages(500, 500);
        usleep(250000);
    }
}

/* A longer run has more snapshots, which multiply the cost of its stacks. So that only one thing
 * grows at a time, a run with less work waits at its end. */
static void last_equally_long(const struct timespec *start)
{
    enum { SECONDS = 4 };
    struct timespec end = {.tv_sec = start->tv_sec + SECONDS, .tv_nsec = start->tv_nsec};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    const char *kind = arguments[1];
    long amount = strtol(arguments[2], NULL, 10);
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    if (!strcmp(kind, "stacks"))
        pin_pages(amount, amount);
    else if (!strcmp(kind, "blocks"))
        pin_pages(amount, 1);
    else if (!strcmp(kind, "processes") || !strcmp(kind, "processes-at-once"))
        fork_children(amount, !strcmp(kind, "processes-at-once"));
    else if (!strcmp(kind, "threads"))
        start_threads(amount);
    else if (!strcmp(kind, "mappings"))
        map_pages(amount);
    else
        grow_slowly(amount);
    if (strcmp(kind, "surveys") != 0)
        last_equally_long(&start);
    return 0;
}
