/* A program for `hpanalyze run` to record. Its first argument says what it does besides holding
 * 1 MiB. Build it with -DFORKS for one that calls fork. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
