#include "report/stack_columns.h"

#include "measure/uncertainty.h"

typedef struct {
    hpa_pool *pool;
    const hpa_selection *selection;
    hpa_column_visitor *visitor;
    void *context;
} tour;

static uint64_t *new_column(const tour *self)
{
    return HPA_NEW(self->pool, uint64_t, self->selection->rows.count);
}

static void show(const tour *self, hpa_stack_column column)
{
    if (column.values)
        self->visitor(self->context, &column);
}

static uint64_t whole_number(double variance)
{
    return (uint64_t)HPA_MIN(variance + 0.5, 0x1p62);
}

static void visit_measure(const tour *self, const hpa_measure *measure, size_t index)
{
    show(self, (hpa_stack_column){HPA_VALUE_COLUMN, index, measure->values, NULL});
    show(self, (hpa_stack_column){HPA_BLOCK_COLUMN, index, measure->blocks, NULL});
    if (!hpa_measure_period(measure))
        return;
    uint64_t *variances = new_column(self);
    for (size_t row = 0; row < self->selection->rows.count; row++)
        variances[row] = whole_number(hpa_row_variance(measure, row) * hpa_variance_scale(measure));
    show(self, (hpa_stack_column){HPA_VARIANCE_COLUMN, index, variances, NULL});
}

static void visit_live_bytes(const tour *self, const hpa_held_moments *moments)
{
    hpa_measure before = hpa_measure_snapshot(self->pool, self->selection, &hpa_empty_start);
    for (size_t i = 0; i < moments->all.count; i++) {
        hpa_measure live =
            hpa_measure_snapshot(self->pool, self->selection, moments->all.items[i].snapshot);
        show(self, (hpa_stack_column){HPA_LIVE_COLUMN, i, live.values, before.values});
        hpa_measure_release(&before);
        before = live;
    }
    if (!hpa_measure_period(&before))
        return;
    uint64_t *variances = new_column(self);
    for (size_t row = 0; row < self->selection->rows.count; row++)
        variances[row] = whole_number(hpa_sampling_variance(
            self->selection->profile, self->selection->rows.items[row].record, HPA_END_BYTES, 1));
    show(self, (hpa_stack_column){HPA_BYTE_VARIANCE_COLUMN, 0, variances, NULL});
}

/* Adds up what was allocated after the snapshot `from`, up to `to`. */
static void sum_allocations(const hpa_selection *selection, const hpa_snapshot *from,
                            const hpa_snapshot *to, uint64_t *bytes, uint64_t *blocks)
{
    uint64_t bytes_left = to->allocated_bytes - from->allocated_bytes,
             blocks_left = to->allocated_blocks - from->allocated_blocks;
    const hpa_snapshot *at =
        from == &hpa_empty_start ? selection->profile->snapshots.items : from + 1;
    for (; at <= to; at++) {
        hpa_text rest = hpa_has_allocations(at) ? at->allocations : (hpa_text){"", 0};
        for (hpa_allocation one = {0}; hpa_next_allocation(&rest, &one);) {
            uint32_t row = selection->row_of_record[one.record];
            if (row == HPA_NONE)
                continue;
            bytes[row] += one.bytes;
            blocks[row] += one.blocks;
            bytes_left -= HPA_MIN(one.bytes, bytes_left);
            blocks_left -= HPA_MIN(one.blocks, blocks_left);
        }
    }
    if (selection->is_filtered)
        return;
    bytes[selection->rows.count - 1] = bytes_left;
    blocks[selection->rows.count - 1] = blocks_left;
}

static void visit_allocations(const tour *self, const hpa_held_moments *moments)
{
    uint64_t *bytes = new_column(self), *blocks = new_column(self);
    for (size_t i = 1; i < moments->all.count; i++) {
        memset(bytes, 0, self->selection->rows.count * sizeof *bytes);
        memset(blocks, 0, self->selection->rows.count * sizeof *blocks);
        sum_allocations(self->selection, moments->all.items[i - 1].snapshot,
                        moments->all.items[i].snapshot, bytes, blocks);
        show(self, (hpa_stack_column){HPA_ALLOCATED_BYTES_COLUMN, i, bytes, NULL});
        show(self, (hpa_stack_column){HPA_ALLOCATED_BLOCKS_COLUMN, i, blocks, NULL});
    }
}

void hpa_visit_stack_columns(hpa_pool *pool, const hpa_analyses *analyses,
                             const hpa_held_moments *moments, hpa_column_visitor *visit,
                             void *context)
{
    tour self = {hpa_pool_new(pool), analyses->input->selection, visit, context};
    for (size_t i = 0; i < analyses->breakdown_count; i++)
        visit_measure(&self, &analyses->breakdowns[i].measure, i);
    if (moments->all.count)
        visit_live_bytes(&self, moments);
    if (moments->has_allocations)
        visit_allocations(&self, moments);
    hpa_pool_free(self.pool);
}
