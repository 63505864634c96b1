/* Memory that a recorder cannot see, and when it keeps a budget on the heap from passing. */
#pragma once

#include "analysis/decision.h"

/* Whether a profile that should list allocations has none. */
bool hpa_saw_no_allocation(const hpa_profile *profile);

/* Makes a verdict that was kept undecided, if one of the new runs has most of its memory outside
 * the heap that was recorded, and more than the limit. So does a run in which the recorder saw no
 * allocation, unless it is known that it could have. */
void hpa_allow_for_unseen_memory(hpa_verdict *verdict, const hpa_selections *runs);

/* The sentences that say so, without the last full stop. */
const char *hpa_unseen_memory_text(hpa_pool *pool, const hpa_profile *profile);
