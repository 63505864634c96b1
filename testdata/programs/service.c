/* A service for `hpanalyze run` to record. It holds 1 MiB, frees that when it is asked to end, and
 * exits with the status in its first argument. A second argument makes it do more first. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *volatile kept;

static void fill_cache(void)
{
    kept = malloc(1 << 20);
}

static void handle_request(void)
{
    kept = malloc(4 << 20);
}

int main(int argc, char **argv)
{
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    if (argc > 2 && strcmp(argv[2], "worker") == 0) {
        if (fork() == 0) {
            handle_request();
            _exit(0);
        }
        wait(NULL);
    }
    fill_cache();
    (void)!write(STDOUT_FILENO, "ready\n", 6);
    int number;
    if (argc < 3 || strcmp(argv[2], "brief") != 0)
        sigwait(&endings, &number);
    free(kept);
    (void)!write(STDOUT_FILENO, "ended\n", 6);
    return atoi(argv[1]);
}
