/* Keeps 300 bytes, and loses a block of 1,000 that points to one of 5,000. The argument chooses
 * what else goes wrong. */
#include <mcheck.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int __lsan_do_recoverable_leak_check(void) __attribute__((weak));

#ifdef SUPPRESS
const char *__lsan_default_suppressions(void) { return SUPPRESS; }
#endif

void *volatile kept;

void keep(void) { kept = realloc(malloc(10), 300); }
void *make_body(void) { return malloc(5000); }

void lose(void)
{
    void *volatile *header = malloc(1000);
    *header = make_body();
}

/* A stale pointer on the stack would hide a leak. */
void wipe_stack(void) { volatile char bytes[8192] = {0}; }

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    mtrace();
    keep();
    lose();
    wipe_stack();
    if (!strcmp(mode, "twice")) {
        __lsan_do_recoverable_leak_check();
        lose();
        wipe_stack();
    }
    if (!strcmp(mode, "fork") && fork())
        wait(NULL);
    if (!strcmp(mode, "overrun"))
        ((char *)kept)[300] = 0;
    if (!strcmp(mode, "crash")) {
        for (int i = 0; i < 2000; i++)
            free(kept), kept = malloc(16);
        kept = malloc(100 << 20);
        _exit(0);
    }
    return 0;
}
