/* The library's analyses under the job's options. Each fails through the job, and is freed with the
 * pool of its input. */
#pragma once

#include "api/blame.h"
#include "api/check.h"
#include "api/diff.h"
#include "api/sites.h"
#include "api/tree.h"
#include "job/job.h"
#include "views/spread_cells.h"

const hpa_sites_result *find_sites(const job *self, const hpa_input *input);
const hpa_blame_result *find_blame(const job *self, const hpa_input *input);
const hpa_tree_result *find_tree(const job *self, const hpa_input *input);
const hpa_growth_result *find_growth(const job *self, const hpa_input *input);
const hpa_diff_result *find_changes(const job *self, const hpa_runs runs[HPA_SIDES]);
