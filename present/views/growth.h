/* Sites by how steadily they rise. */
#pragma once

#include "api/growth.h"
#include "views/parts.h"

hpa_document *hpa_growth_view(const hpa_input *input, const hpa_growth_result *growth);

/* One row for each entry. */
hpa_table *hpa_growth_table(const hpa_growth_result *growth);
