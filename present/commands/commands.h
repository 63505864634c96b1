/* The commands. Each reads its inputs, writes its output, and fails through the job's pool. */
#pragma once

#include "commands/job.h"

void hpa_run_summary(hpa_job *job);
void hpa_run_blame(hpa_job *job);
void hpa_run_tree(hpa_job *job);
void hpa_run_bins(hpa_job *job);
void hpa_run_sites(hpa_job *job);
void hpa_run_leaks(hpa_job *job);
void hpa_run_graph(hpa_job *job);
void hpa_run_flame(hpa_job *job);
void hpa_run_timeline(hpa_job *job);
void hpa_run_report(hpa_job *job);
void hpa_run_convert(hpa_job *job);
void hpa_run_merge(hpa_job *job);
void hpa_run_diff(hpa_job *job);
void hpa_run_check(hpa_job *job);
