/* What surrounds a page's sections: the masthead, the navigation and the warnings. */
#pragma once

#include "report/page.h"

/* An entry of the navigation bar. */
typedef struct {
    const char *id, *label;
} hpa_section_link;
typedef HPA_VEC(hpa_section_link) hpa_section_links;

typedef struct {
    const char *title;
    hpa_strings details; /* under the title */
    hpa_section_links sections;
    const hpa_notes *warnings;
    bool links_to_index;
} hpa_masthead;

/* What keeps an input's figures from being those of the whole run, such as "from 1 s to 2 s" and
 * "selected stacks only (focus Cache)". NULL if nothing does. */
const char *hpa_scope_text(const hpa_input *input);

/* Does nothing for a NULL path. */
void hpa_name_baseline(hpa_pool *pool, hpa_masthead *masthead, const char *path);

/* Leaves the page's main element open, for hpa_html_close to end. */
void hpa_open_main(const hpa_page *page, const hpa_masthead *masthead);

/* `lead` is a sentence beside the heading, or NULL. hpa_html_close ends the section. */
void hpa_open_section(const hpa_page *page, const char *id, const char *heading, const char *lead);

/* The chosen title if it has one that is not blank, or else `usual`. */
const char *hpa_page_title(const hpa_report_options *options, const char *usual);

/* The user's Markdown; empty if there is none. */
hpa_text hpa_read_notes(hpa_pool *pool, const hpa_report_options *options);
