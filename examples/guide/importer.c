/* Imports rows, keeps a small key for each, and then waits for a second as a service would. */
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { ROWS = 25000, ROW_SIZE = 4000, KEY_SIZE = 32 };

char *rows[ROWS], *keys[ROWS];

static char *load_row(int id)
{
    return memset(malloc(ROW_SIZE), 'a' + id % 26, ROW_SIZE);
}

static char *new_key(void)
{
    return calloc(1, KEY_SIZE);
}

static void import(void)
{
    for (int id = 0; id < ROWS; id++) {
        rows[id] = load_row(id);
        keys[id] = new_key();
    }
    for (int id = 0; id < ROWS; id++) {
        memcpy(keys[id], rows[id], KEY_SIZE);
        free(rows[id]);
    }
}

int main(void)
{
    /* Some systems would use huge pages, which change the figures that the guide shows. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    import();
    sleep(1);
    return EXIT_SUCCESS;
}
