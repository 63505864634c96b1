/* A name as a person would write it. For display only: two overloads stay two functions. */
#pragma once

#include "base/text.h"

typedef enum {
    HPA_BARE,           /* search::Cache::insert */
    HPA_WITH_ARGUMENTS, /* search::Cache::insert(std::string const&) */
    HPA_WITH_TEMPLATES  /* search::Cache<int>::insert(std::string const&) */
} hpa_name_detail;

/* Takes a clean name. Never returns an empty one. */
const char *hpa_short_name(hpa_pool *pool, const char *name, hpa_name_detail detail);

/* What follows the last "::" of a bare name. */
const char *hpa_last_component(const char *bare_name);

/* What follows the last `directory` in a path, without the slash. NULL if it has none. */
const char *hpa_path_below(const char *path, const char *directory);

/* "users/views.py". A project in Python or JavaScript has many files of one name. Many packages
 * have a lib/index.js, so a package's file has its whole path from the package's name on. */
const char *hpa_file_with_folder(const char *path);

/* A file's name, with more of its path where the name says nothing, as "json/__init__.py". */
const char *hpa_short_file(hpa_pool *pool, const char *path);
