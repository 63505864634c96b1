/* Reads from /proc which pages of a process are resident, and what they are used for. */
#pragma once

#include "model/mapped_memory.h"
#include "model/page_accounting.h"

/* The open files of one image. A process that has made itself undumpable refuses new opens, but
 * old descriptors go on working. They are closed with the pool. */
typedef struct page_files page_files;

page_files *open_page_files(hpa_pool *pool, uint32_t process);

typedef struct resident_pages resident_pages;

/* NULL if the process has ended, or the kernel does not show its pages. */
resident_pages *read_resident_pages(hpa_pool *pool, const page_files *files);

uint64_t highest_rss_of(const resident_pages *pages);

/* Whether the process has given back much memory since it was read, or has ended. The pages of a
 * block that was freed meanwhile would pass for free ones. */
bool has_shrunk(hpa_pool *pool, const resident_pages *pages);

/* `mappings` are the program's own. `unknown_blocks` says why some live blocks are not known, as in
 * a sampled recording, or is NULL. */
hpa_residency residency_of(hpa_pool *pool, const resident_pages *pages,
                           const hpa_mapped_ranges *mappings, const char *unknown_blocks);
