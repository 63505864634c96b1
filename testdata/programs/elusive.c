/* Ways to allocate that one profiler or another would miss. The first argument names one. */
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LARGE = 9000000 };

static void *volatile kept;

#ifdef LIBRARY
__attribute__((destructor)) static void late_table(void)
{
    kept = malloc(LARGE);
}
#else
static void large_block(void)
{
    kept = malloc(LARGE);
}

static void *worker(void *unused)
{
    usleep(30000);
    return unused;
}

#define MODE(name) if (strcmp(argv[1], name) == 0)

int main(int argc, char **argv)
{
    pthread_t thread;
    MODE("memalign") kept = memalign(64, LARGE);
    MODE("pvalloc") kept = pvalloc(LARGE);
    MODE("realloc") kept = realloc(malloc(LARGE), 0);
    MODE("exec")
    {
        large_block();
        execlp("true", "true", NULL);
    }
    MODE("child-exec")
    {
        if (fork() == 0)
            execlp("true", "true", NULL);
        wait(NULL);
    }
    MODE("child-crash")
    {
        if (fork() == 0)
            abort();
        wait(NULL);
    }
    MODE("daemon-failure") return daemon(1, 1) ? 0 : 7;
    MODE("crash") abort();
    MODE("_exit")
    {
        for (int i = 0; i < 2000; i++)
            free(kept = malloc(16));
        large_block();
        _exit(0);
    }
    MODE("close")
    {
        for (int file = 3; file < 1024; file++)
            close(file);
        large_block();
    }
    MODE("pthread_exit")
    {
        pthread_create(&thread, NULL, worker, NULL);
        pthread_exit(NULL);
    }
    MODE("last")
    {
        for (int i = 0; i < 20000; i++)
            kept = malloc(10);
        large_block();
    }
    MODE("burst")
    {
        size_t size = 60000000;
        munmap(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
                    -1, 0),
               size);
        if (argc > 2)
            pause();
    }
    MODE("runtime")
    {
        setlocale(LC_ALL, "C.UTF-8");
        mblen("a", 1);
        setenv("A", "1", 1);
        pthread_create(&thread, NULL, worker, NULL);
        pthread_join(thread, NULL);
        printf("%d %d\n", localtime(&(time_t){0})->tm_year, !getpwuid(0));
    }
    MODE("stream") kept = fopen("/dev/null", "r");
    return argc < 2;
}
#endif
