#include "transform/merge.h"

#include "commands/commands.h"
#include "commands/convert.h"

void hpa_run_merge(hpa_job *job)
{
    const hpa_request *request = job->request;
    const hpa_writable *format = hpa_target_format(job, "hpz");
    hpa_merger *merger =
        hpa_merger_new(job->pool, &request->reading.limits, request->root_per_input);
    HPA_EACH (path, request->inputs) {
        hpa_pool *pool = hpa_pool_new(job->pool);
        hpa_merger_add(merger, hpa_read_selected(job, pool, *path), hpa_input_name(*path));
        hpa_pool_free(pool);
    }
    hpa_write_target(job, hpa_merger_finish(merger), format);
    const char *remark = hpa_merger_remark(merger);
    if (remark)
        hpa_job_remark(job, remark);
}
