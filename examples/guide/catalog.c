/* Loads a catalog of products, indexes it by price, and looks up the cheapest one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRODUCTS = 20000, MAX_TITLE = 1024 };

struct product {
    char *title;
    long price;
};

static void *xmalloc(size_t size)
{
    void *block = malloc(size);
    if (!block)
        abort();
    return block;
}

static char *read_title(long id)
{
    char line[MAX_TITLE];
    size_t length = (size_t)snprintf(line, sizeof line, "Product number %ld", id);
    char *title = xmalloc(MAX_TITLE);
    return memcpy(title, line, length + 1);
}

static struct product *load_catalog(void)
{
    struct product *products = xmalloc(PRODUCTS * sizeof *products);
    for (long id = 0; id < PRODUCTS; id++) {
        products[id].title = read_title(id);
        products[id].price = 100 + (id + 1) * 7919 % PRODUCTS;
    }
    return products;
}

/* For each price above 100, the index has the product that costs so much. */
static long *build_index(const struct product *products)
{
    long *index = xmalloc(PRODUCTS * sizeof *index);
    for (long id = 0; id < PRODUCTS; id++)
        index[products[id].price - 100] = id;
    return index;
}

int main(void)
{
    struct product *products = load_catalog();
    long *index = build_index(products);
    int is_found = strcmp(products[index[0]].title, "Product number 19999") == 0;
    free(index);
    for (long id = 0; id < PRODUCTS; id++)
        free(products[id].title);
    free(products);
    return is_found ? EXIT_SUCCESS : EXIT_FAILURE;
}
