/* The views: each turns an analysis into a document. */
#pragma once

#include "analysis/findings.h"
#include "analysis/sites.h"
#include "commands/request.h"
#include "render/document.h"

/* One profile, as the request selects it. */
typedef struct {
    hpa_pool *pool;
    const hpa_request *request;
    const char *path;
    const hpa_profile *profile;
    const hpa_selection *selection;
} hpa_scene;

hpa_scene hpa_scene_of(hpa_pool *pool, const hpa_request *request, const char *path,
                       const hpa_profile *profile);

/* Each fails, saying what is missing, if the profile cannot give it. */
typedef hpa_document *hpa_view_function(const hpa_scene *scene);

hpa_view_function hpa_summary_view, hpa_blame_view, hpa_tree_view, hpa_timeline_view;
hpa_view_function hpa_bins_view, hpa_sites_view, hpa_leaks_view, hpa_graph_view;

/* The graph for Graphviz. */
void hpa_write_graph_dot(hpa_output *output, const hpa_scene *scene);

/* ---- Parts that the HTML report shares ---- */

/* What ran, and "Massif, 98 snapshots (17 detailed), 46.1 M instructions". */
const char *hpa_scene_title(const hpa_scene *scene);
const char *hpa_scene_subtitle(const hpa_scene *scene);

/* Three columns: a label such as "Peak", its figure, and a remark. */
hpa_table *hpa_headline_table(const hpa_scene *scene);

/* The largest of a measure's sites, with their places and callers. */
hpa_table *hpa_site_table(const hpa_scene *scene, const hpa_measure *measure,
                          const hpa_sites *sites);

/* "hpanalyze timeline FILE --focus f", with the request's own selection. */
const char *hpa_command_line(const hpa_scene *scene, const char *command, hpa_named_option option);

/* DHAT's figures for a node of a tree built `with_metrics`, a line of text each. */
hpa_strings hpa_node_details(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node);

/* Access counts as runs of offsets, "0-15: 400, 16-31: 0", in lines of about `columns`. */
hpa_strings hpa_access_lines(hpa_pool *pool, hpa_numbers accesses, size_t columns);

/* Where a node's frame is: its line if all of the node's stacks agree, else its file. Or NULL. */
const char *hpa_node_place(hpa_pool *pool, const hpa_tree *tree, const hpa_node *node,
                           uint32_t index);
