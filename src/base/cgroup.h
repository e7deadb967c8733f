/* The limits that Linux control groups, version 1 or 2, set on this process. */
#ifndef PR_CGROUP_H
#define PR_CGROUP_H

/* Each is positive, and infinite if there is no limit or its file cannot be read. */
typedef struct pr_cgroup_limits {
    double cpu_quota; /* CPU seconds per second */
    double memory_bytes;
} pr_cgroup_limits;

/* The minimum over the process's cgroup and its visible ancestors. root_directory is prepended to
 * every path; it is "" except in tests. */
pr_cgroup_limits pr_read_cgroup_limits(const char *root_directory);

#endif
