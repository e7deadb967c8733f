/* Container limits, on /proc and /sys files in a temporary directory. The linker's --wrap makes the
 * library read those. */
#include "../support/suite.h"

#include "base/cgroup.h"
#include "base/thread_pool.h"

#include <cblas.h>
#include <ftw.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root_directory[64];
static int read_count;

pr_cgroup_limits __real_pr_read_cgroup_limits(const char *root);
pr_cgroup_limits __wrap_pr_read_cgroup_limits(const char *root)
{
    (void)root;
    read_count++;
    return __real_pr_read_cgroup_limits(root_directory);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

static void remove_tree(void *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void write_file(const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root_directory, name);
    for (char *slash = path + strlen(root_directory); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void create_root(const char *cgroup, const char *mountinfo)
{
    snprintf(root_directory, sizeof root_directory, "cgroup_XXXXXX");
    assert_non_null(mkdtemp(root_directory));
    register_cleanup(root_directory, remove_tree);
    write_file("proc/self/cgroup", cgroup);
    write_file("proc/self/mountinfo", mountinfo);
}

static void assert_limits(double cpu_quota, double memory_bytes)
{
    const pr_cgroup_limits actual = __real_pr_read_cgroup_limits(root_directory);
    assert_bitwise_equal(VECTOR(actual.cpu_quota, actual.memory_bytes),
                         VECTOR(cpu_quota, memory_bytes));
}

static const char VERSION_2_MOUNTS[] = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                       "30 22 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n";

TEST(version_2_gives_the_minimum_over_ancestors)
{
    create_root("0::/pod/job\n", VERSION_2_MOUNTS);
    write_file("cg/pod/job/cpu.max", "max 100000\n");
    write_file("cg/pod/job/memory.max", "max\n");
    write_file("cg/other/cpu.max", "1000 100000\n");
    write_file("memory.max", "1\n"); /* Above the mount point. */
    assert_limits(INFINITY, INFINITY);
    write_file("cg/pod/job/cpu.max", "400000 100000\n");
    write_file("cg/pod/job/memory.max", "5000000000\n");
    assert_limits(4, 5e9);
    write_file("cg/pod/cpu.max", "75000 50000\n");
    write_file("cg/memory.max", "6000000000\n");
    assert_limits(1.5, 5e9);
}

TEST(version_1_takes_precedence_and_may_mount_a_subtree)
{
    create_root("5:cpuset:/other\n4:cpuacct,cpu:/docker/a b/job\n3:memory:/docker/a b\n0::/\n",
                "30 22 0:26 / /unified rw - cgroup2 cgroup2 rw\n"
                "31 22 0:27 / /cpuset rw - cgroup cgroup rw,cpuset\n"
                "32 22 0:28 /docker/a /prefix rw - cgroup cgroup rw,cpuacct,cpu\n"
                "33 22 0:28 /docker/a\\040b /cpu rw - cgroup cgroup rw,cpuacct,cpu\n"
                "34 22 0:29 /docker/a\\040b /my\\040memory rw - cgroup cgroup rw,memory\n");
    write_file("unified/cpu.max", "1000 100000\n");
    write_file("cpu/job/cpu.cfs_quota_us", "-1\n");
    write_file("cpu/job/cpu.cfs_period_us", "100000\n");
    assert_limits(INFINITY, INFINITY);
    write_file("cpu/job/cpu.cfs_quota_us", "250000\n");
    write_file("my memory/memory.limit_in_bytes", "536870912\n");
    assert_limits(2.5, 536870912);
}

TEST(malformed_files_set_no_limit)
{
    create_root("0::/\n", VERSION_2_MOUNTS);
    write_file("cg/cpu.max", "50000\n");
    write_file("cg/memory.max", "");
    assert_limits(INFINITY, INFINITY);
    write_file("cg/memory.max", "1000\n");
    assert_limits(INFINITY, 1000);
    write_file("proc/self/mountinfo", "\n - \n30 - cgroup\n");
    assert_limits(INFINITY, INFINITY);
    write_file("proc/self/cgroup", "text\n");
    assert_limits(INFINITY, INFINITY);
}

static void wait_until_cache_expires(void)
{
    const int initial_count = read_count;
    for (pr_get_default_thread_count(); read_count == initial_count; pr_get_default_thread_count())
        usleep(10000);
}

TEST(default_thread_count_follows_the_cpu_quota_and_openblas)
{
    cpu_set_t mask;
    assert_int_equal(sched_getaffinity(0, sizeof mask, &mask), 0);
    if (CPU_COUNT(&mask) < 2 || openblas_get_parallel() == OPENBLAS_SEQUENTIAL) skip();
    unsetenv("OMP_NUM_THREADS");
    create_root("0::/\n", VERSION_2_MOUNTS);
    write_file("cg/cpu.max", "150000 100000\n");
    wait_until_cache_expires();
    openblas_set_num_threads(1);
    assert_int_equal(pr_get_default_thread_count(), 1);
    openblas_set_num_threads(4);
    assert_int_equal(pr_get_default_thread_count(), 2);
    write_file("cg/cpu.max", "20000 100000\n");
    wait_until_cache_expires();
    assert_int_equal(pr_get_default_thread_count(), 1);
}

TEST(array_larger_than_the_memory_limit_is_rejected)
{
    penreg_moments *moments = NULL;
    create_root("0::/\n", VERSION_2_MOUNTS);
    write_file("cg/memory.max", "30000000\n");
    wait_until_cache_expires();
    assert_status(penreg_moments_new(2000, 1, &moments), PENREG_ERR_TOO_LARGE, "3e+07*container");
    create_empty_moments(1000, 1);
}

TEST(calls_share_one_read_of_the_limits_per_second)
{
    struct timespec start;
    struct timespec end;
    const int initial_count = read_count;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &start);
    for (int k = 0; k < 100; k++)
        fit_path(make_orthogonal());
    clock_gettime(CLOCK_MONOTONIC_COARSE, &end);
    assert_in_range(read_count - initial_count, 0, end.tv_sec - start.tv_sec + 1);
}
