/* Serves imaginary requests until it is stopped. One request in ten is refused. */
#include <stdlib.h>
#include <unistd.h>

enum { PAGES = 64, PAGE_SIZE = 128 * 1024, SESSION_SIZE = 2048 };

static char *cache[PAGES];

static char *cached_page(long request)
{
    char **page = &cache[request % PAGES];
    if (!*page)
        *page = calloc(1, PAGE_SIZE);
    return *page;
}

static char *open_session(void)
{
    return calloc(1, SESSION_SIZE);
}

static void handle(long request)
{
    static char *volatile session;
    session = open_session();
    if (request % 10 == 0)
        return;
    session[0] = cached_page(request / 2)[0];
    free(session);
}

int main(void)
{
    for (long request = 0;; request++) {
        handle(request);
        usleep(1000);
    }
}
