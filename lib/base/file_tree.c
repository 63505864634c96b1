#include "base/file_tree.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

bool hpa_is_regular_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool hpa_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void close_directory(void *directory)
{
    closedir(directory);
}

static void add_file(hpa_pool *pool, hpa_file_tree *tree, const char *prefix, const char *name)
{
    uint32_t id = hpa_intern(pool, &tree->names, hpa_text_of(name));
    if (id == tree->paths.count)
        HPA_PUSH(pool, tree->paths, (hpa_strings){0});
    HPA_PUSH(pool, tree->paths.items[id], hpa_format(pool, "%s%s", prefix, name));
}

/* Adds the files of `root`/`prefix`, and its directories to `pending`. Returns how many entries. */
static size_t list_directory(hpa_pool *pool, hpa_file_tree *tree, const char *root,
                             const char *prefix, hpa_strings *pending)
{
    hpa_pool *scratch = hpa_pool_new(pool);
    DIR *directory = opendir(hpa_format(scratch, "%s/%s", root, prefix));
    size_t count = 0;
    if (directory)
        hpa_own(scratch, directory, close_directory);
    for (const struct dirent *entry; directory && (entry = readdir(directory)); count++) {
        struct stat status;
        if (entry->d_name[0] == '.'
            || fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISDIR(status.st_mode))
            HPA_PUSH(pool, *pending, hpa_format(pool, "%s%s/", prefix, entry->d_name));
        else if (S_ISREG(status.st_mode))
            add_file(pool, tree, prefix, entry->d_name);
    }
    hpa_pool_free(scratch);
    return count;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

hpa_file_tree *hpa_file_tree_of(hpa_pool *pool, const char *directory)
{
    hpa_file_tree *tree = HPA_NEW(pool, hpa_file_tree, 1);
    hpa_strings pending = {0};
    HPA_PUSH(pool, pending, "");
    size_t entries = 0;
    for (size_t i = 0; i < pending.count && entries <= HPA_MOST_SEARCHED_ENTRIES; i++)
        entries += list_directory(pool, tree, directory, pending.items[i], &pending);
    if (entries > HPA_MOST_SEARCHED_ENTRIES)
        *tree = (hpa_file_tree){.is_too_large = true};
    HPA_EACH (paths, tree->paths)
        HPA_SORT(*paths, by_text);
    return tree;
}

hpa_strings hpa_files_named(const hpa_file_tree *tree, const char *name)
{
    uint32_t id = hpa_interner_find(&tree->names, hpa_text_of(name));
    return id == HPA_NONE ? (hpa_strings){0} : tree->paths.items[id];
}
