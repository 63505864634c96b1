/* Ways to hold memory that a gate could overlook. The first argument names one. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>
#define APART __attribute__((noipa))
enum { MIB = 1 << 20 };
static void *volatile kept;
void *__libc_malloc(size_t size);

APART void *read_request(void) { return malloc(MIB); }
APART void *open_session(void) { return malloc(4096); }
APART void *past_malloc(void) { return __libc_malloc(MIB); }

APART void *map(size_t size)
{
    return mmap(0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
APART void map_queue(void) { munmap(map(8 * MIB), 8 * MIB), kept = 0; }
APART void map_table(void) { munmap(map(16 * MIB), 16 * MIB), kept = 0; }

static void *fill_mapping(void *unused)
{
    usleep(30000);
    char *pages = (char *)syscall(SYS_mmap, 0, 50 * MIB, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 1, 50 * MIB);
    usleep(300000);
    return 0;
}

int main(int argc, char **argv)
{
#define IS(name) (strcmp(argv[1], name) == 0)
    if (IS("workers")) {
        int gate[2];
        pipe(gate);
        for (int i = 0; i < 10; i++) {
            kept = read_request();
            if (!fork())
                close(gate[1]), read(gate[0], &i, 1), _exit(0);
            free(kept);
        }
        close(gate[1]);
        while (wait(0) > 0) {}
    }
    if (IS("mappings"))
        map_queue(), map_table();
    if (IS("daemon")) {
        void *table = map(8 * MIB);
        if (daemon(1, 1) == 0)
            usleep(50000), mremap(table, 8 * MIB, 24 * MIB, MREMAP_MAYMOVE), map(4 * MIB);
    }
    if (IS("rise")) {
        void *sessions[200];
        for (int i = 0; i < 200; i++)
            sessions[i] = open_session(), usleep(1000);
        for (int i = 0; i < 200; i++)
            free(sessions[i]);
    }
    if (IS("setenv"))
        for (int i = 0; i < atoi(argv[2]); i++) {
            char value[1000];
            snprintf(value, sizeof value, "%900d", i);
            setenv("REQUEST", value, 1);
        }
    if (IS("libc"))
        kept = past_malloc();
    if (IS("raw-exec"))
        syscall(SYS_execve, argv[0], (char *[]){argv[0], "libc", 0}, (char *[]){0});
    if (IS("main-ends")) {
        pthread_create(&(pthread_t){0}, 0, fill_mapping, 0);
        pthread_exit(0);
    }
    if (IS("break")) {
        char *end = sbrk(0);
        brk(end + 50 * MIB), memset(end, 1, 50 * MIB);
    }
    if (IS("wordexp")) {
        char words[4096];
        snprintf(words, sizeof words, "$('%s' main-ends)", argv[0]);
        clearenv(), wordexp(words, &(wordexp_t){0}, 0);
    }
    if (IS("burst")) {
        usleep(60000);
        munmap(memset(map(100 * MIB), 1, 100 * MIB), 100 * MIB);
        usleep(60000);
    }
}
