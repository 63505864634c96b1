/* Leaves the heap in a state that its first argument names. The tests compare the survey at its
 * exit with what it prints: its anonymous RSS in KiB after malloc_trim(0), which a child finds out.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
enum { BLOCKS = 20000, THREADS = 4, MIB = 1 << 20 };
static void *volatile blocks[THREADS][3 * BLOCKS], *volatile kept;
static unsigned seed;
static int count = 3 * BLOCKS;

APART void *make_row(size_t size)
{
    return memset(malloc(size), 1, size);
}
APART void *make_key(size_t size)
{
    return memset(malloc(size), 2, size);
}

/* Random sizes, of which a random share survives, singly or in runs. */
static void *scatter(void *thread)
{
    void *volatile *own = blocks[(size_t)thread];
    unsigned state = seed * THREADS + (unsigned)(size_t)thread;
    int largest = 2048 << rand_r(&state) % 2, one_in = 2 + rand_r(&state) % 7,
        run = 1 << rand_r(&state) % 3, survives = 0;
    for (int i = 0; i < count; i++)
        own[i] = make_row(1 + rand_r(&state) % (i % 500 ? largest : 200000));
    kept = make_key(4000);
    for (int i = 0; i < count; i++) {
        survives = i % run ? survives : rand_r(&state) % one_in == 0;
        if (!survives)
            free(own[i]);
    }
    return NULL;
}

/* A child has a copy of the heap, so it can trim that and leave ours as it is. */
static void print_rss_after_trim(void)
{
    if (fork()) {
        wait(NULL);
        return;
    }
    malloc_trim(0);
    char text[4096] = {0};
    read(open("/proc/self/smaps_rollup", O_RDONLY), text, sizeof text - 1);
    write(1, text, sprintf(text, "%ld\n", atol(strstr(text, "Anonymous:") + 10)));
    _exit(0);
}

int main(int argc, char **argv)
{
    const char *kind = argv[1];
    seed = argc > 2 ? atoi(argv[2]) : 0;
    if (!strcmp(kind, "random")) {
        scatter(0);
        print_rss_after_trim();
    }
    if (!strcmp(kind, "threads")) {
        pthread_t threads[THREADS];
        count = 2 * BLOCKS;
        for (size_t i = 0; i < THREADS; i++)
            pthread_create(&threads[i], NULL, scatter, (void *)i);
        for (size_t i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
        print_rss_after_trim();
    }
    for (int i = 0; !strcmp(kind, "dense") && i < 20 * BLOCKS; i++)
        kept = make_key(i % 2 ? 24 : 200);
    /* Rows and keys have one size, so that they mix under any allocator. One in `seed` is a key. */
    if (!strcmp(kind, "mixed")) {
        for (int i = 0; i < BLOCKS; i++)
            blocks[0][i] = seed && i % seed == 0 ? make_key(500) : make_row(500);
        kept = make_key(500);
        for (int i = 0; i < BLOCKS; i++)
            if (!seed || i % seed)
                free(blocks[0][i]);
    }
    if (!strcmp(kind, "tidy")) {
        for (int i = 0; i < BLOCKS; i++)
            blocks[0][i] = make_row(2000);
        kept = make_key(2000);
        usleep(500000);
        for (int i = 0; i < BLOCKS; i++)
            free(blocks[0][i]);
    }
    if (!strcmp(kind, "read")) {
        volatile char *zeros = kept = calloc(64, MIB);
        for (int i = 0; i < 64 * MIB; i += 4096)
            zeros[i];
    }
    if (!strcmp(kind, "forked")) {
        for (int i = 0; i < BLOCKS; i++)
            kept = make_row(1000);
        if (!fork())
            return usleep(150000);
        wait(NULL);
    }
    if (!strcmp(kind, "abort")) {
        usleep(150000);
        abort();
    }
}
