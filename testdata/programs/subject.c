/* One behaviour of the recorder for each first argument. tests/cli/test_recorder.py has the
 * figures. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#define APART __attribute__((noipa))
#define SITE(name, ...)                                                                            \
    APART void name(void)                                                                          \
    {                                                                                              \
        kept = __VA_ARGS__;                                                                        \
    }
enum { MIB = 1 << 20, PAGES = 1 << 16 };
static _Thread_local void *volatile kept;

SITE(first_block, malloc(MIB))
SITE(second_block, malloc(2 * MIB))
SITE(small_block, malloc(100))
SITE(map_table, mmap(0, 8 * PAGES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))
SITE(grow_table, mremap(kept, 4 * PAGES, 20 * PAGES, MREMAP_MAYMOVE))
SITE(grow_text, realloc(kept, 2000 + rand() % 3000))

static void *resize_often(void *name)
{
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < 50000; i++) {
        grow_text();
        if (i % 3 == 0)
            free(kept), kept = 0;
    }
    free(kept);
    small_block();
    return 0;
}

APART void on_signal(int number)
{
    small_block();
    kept = 0;
}
APART void interrupted(void)
{
    raise(SIGUSR1);
    kept = 0;
}
APART void descend(int depth)
{
    depth ? descend(depth - 1) : small_block();
    kept = 0;
}

/* The compiler realigns this frame's stack, and describes it with expressions. */
APART void realigned(int size)
{
    _Alignas(64) char fixed[64];
    char varying[size];
    kept = fixed, kept = varying;
    small_block();
    kept = 0;
}

static void await(int descriptor)
{
    if (read(descriptor, &(char){0}, 1) < 0)
        abort();
}

int main(int argc, char **argv)
{
    const char *mode = argv[1];
#define IS(name) (strcmp(mode, name) == 0)
    if (IS("first"))
        first_block();
    if (IS("second"))
        second_block();
    if (IS("map")) {
        map_table();
        munmap((char *)kept + 4 * PAGES, 2 * PAGES);
        if (mremap(kept, 4 * PAGES, 20 * PAGES, 0) != MAP_FAILED)
            return 1;
        grow_table();
    }
    if (IS("threads")) {
        pthread_t threads[2];
        pthread_create(&threads[0], 0, resize_often, "reader");
        pthread_create(&threads[1], 0, resize_often, "writer");
        pthread_join(threads[0], 0), pthread_join(threads[1], 0);
    }
    if (IS("frames")) {
        sigaltstack(&(stack_t){.ss_sp = malloc(PAGES), .ss_size = PAGES}, 0);
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, 0);
        interrupted();
        realigned(argc);
        descend(200);
    }
    if (IS("deep"))
        descend(1000);
    if (IS("signal")) {
        if (!fork())
            first_block(), raise(atoi(argv[2]));
        wait(0);
    }
    if (IS("unwaited")) {
        signal(SIGCHLD, SIG_IGN);
        if (!fork())
            raise(SIGKILL);
        wait(0);
    }
    if (IS("raw-fork")) {
        pid_t child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        for (int i = 0; i < 50000; i++)
            small_block();
        if (!child)
            _exit(0);
        wait(0);
    }
    if (IS("daemon")) {
        first_block();
        if (daemon(1, 1))
            return 1;
        usleep(50000);
        second_block();
    }
    if (IS("launch")) {
        char *arguments[] = {argv[0], "first", 0}, command[4096];
        snprintf(command, sizeof command, "'%s' first", argv[0]);
        clearenv();
        if (system(command) || pclose(popen(command, "r")))
            return 1;
        if (posix_spawn(0, argv[0], 0, 0, arguments, 0) || wait(0) < 0)
            return 2;
        if (!vfork())
            execv(argv[0], arguments), _exit(1);
        wait(0);
    }
    if (IS("unchanged")) {
        errno = EDOM;
        small_block(), free(kept);
        printf("%d ", errno);
        printf("%d %d ", !dlerror(), dup(0));
        printf("%d", !dlsym(RTLD_DEFAULT, "mallocx"));
    }
    if (IS("many")) {
        for (int i = 0; i < 400000; i++)
            small_block(), free(i % 4 ? kept : 0);
        for (int i = 0; i < 20; i++)
            second_block();
    }
    if (IS("sizes")) {
        for (int i = 1; i <= atoi(argv[2]); i++) {
            kept = realloc(kept, i);
            if (i == 400000)
                second_block(), free(kept), kept = 0;
        }
    }
    if (IS("orphaned")) {
        puts("ready"), fflush(stdout), await(0);
        for (int i = 0; i < 200000; i++)
            small_block(), free(kept);
        return system("echo done");
    }
    if (IS("scribble")) {
        char line[4096];
        FILE *maps = fopen("/proc/self/maps", "r");
        for (char *start, *end; fgets(line, sizeof line, maps);)
            if (strstr(line, "memfd:hpanalyze") && sscanf(line, "%p-%p", &start, &end) == 2)
                memset(end - MIB, 0x5a, MIB / 2),
                    memset(start + (end - start > MIB ? PAGES : 0), 0x5a, 8);
        for (int i = 0; i < 200000; i++)
            small_block(), free(kept);
        puts("done");
    }
}
