/* Writes a table as lines of comma-separated values, to /dev/null. */
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 10000, COLUMNS = 20, FIELD_SIZE = 32 };

static void write_field(FILE *file, int value)
{
    char *field = malloc(FIELD_SIZE);
    (void)snprintf(field, FIELD_SIZE, "%d,", value);
    (void)fputs(field, file);
    free(field);
}

static void write_row(FILE *file, int row)
{
    for (int column = 0; column < COLUMNS; column++)
        write_field(file, row * column);
    (void)fputc('\n', file);
}

int main(void)
{
    FILE *file = fopen("/dev/null", "w");
    if (!file)
        return EXIT_FAILURE;
    for (int row = 0; row < ROWS; row++)
        write_row(file, row);
    return fclose(file) ? EXIT_FAILURE : EXIT_SUCCESS;
}
