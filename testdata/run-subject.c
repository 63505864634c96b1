/* A program for `hpanalyze run` to record. Its first argument says what it does besides holding
 * 1 MiB. Build it with -DFORKS for one that calls fork. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *volatile kept;

static void parent_work(void)
{
    kept = malloc(1 << 20);
}

/* Enough events to push those before them out of heaptrack's buffer. */
static void churn(void)
{
    for (int i = 0; i < 2000; i++) {
        void *volatile block = malloc(16);
        free(block);
    }
}

#ifdef FORKS
static void child_work(void)
{
    kept = malloc(8 << 20);
}
#endif

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
#ifdef FORKS
    pid_t parent = getpid();
    if (fork() == 0) {
        while (getppid() == parent) /* so the child ends last, as an orphan */
            usleep(10000);
        child_work();
        return 0;
    }
#endif
    parent_work();
    churn();
    if (strcmp(mode, "echo") == 0) {
        for (int i = 2; i < argc; i++)
            printf("[%s]", argv[i]);
        for (int c; (c = getchar()) != EOF;)
            fputc(c, stderr);
        const int signals[] = {SIGPIPE, SIGXFSZ, SIGINT};
        sigset_t blocked;
        sigprocmask(SIG_BLOCK, NULL, &blocked);
        for (int i = 0; i < 3; i++)
            printf(" %d", signal(signals[i], SIG_DFL) == SIG_DFL && !sigismember(&blocked, signals[i]));
        printf("\n");
    }
    const size_t large = 50 << 20;
    if (strcmp(mode, "fill") == 0)
        kept = memset(malloc(large), 1, large);
    if (strcmp(mode, "map") == 0)
        memset(mmap(NULL, large, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, large);
    if (strcmp(mode, "read") == 0) { /* a file of that size, which takes no private memory */
        const volatile char *bytes = mmap(NULL, large, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
        for (size_t at = 0; at < large; at += 4096)
            (void)bytes[at];
    }
    if (strcmp(mode, "count") == 0) {
        size_t count = 0;
        while (getchar() != EOF)
            count++;
        printf("%zu bytes\n", count);
    }
    if (strcmp(mode, "move") == 0)
        return rename(argv[2], argv[3]);
    if (strcmp(mode, "crash") == 0)
        abort();
    if (strcmp(mode, "shell") == 0)
        return system("true");
    if (strcmp(mode, "wait") == 0) {
        puts("ready");
        fflush(stdout);
        pause();
    }
    return strcmp(mode, "fail") == 0;
}
