#include "base/cgroup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"

enum { PATH_SIZE = 2048 };

/* The process's cgroup in the hierarchy that has one controller. */
typedef struct cgroup {
    const char *controller;
    bool is_version_1;
    char path[PATH_SIZE]; /* Relative to the root of the hierarchy. */
    char directory[PATH_SIZE];
    size_t mount_length; /* The prefix of `directory` that is the mount point. */
} cgroup;

static FILE *open_file(const char *directory, const char *name)
{
    char path[PATH_SIZE];
    const int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length < PATH_SIZE ? fopen(path, "re") : NULL;
}

/* Terminates the field at *cursor and advances past it. Returns "" after the last field. */
static char *split_field(char **cursor, const char *separators)
{
    char *field = *cursor;
    *cursor += strcspn(field, separators);
    if (**cursor) *(*cursor)++ = '\0';
    return field;
}

static bool contains_item(char *comma_list, const char *item)
{
    while (*comma_list)
        if (strcmp(split_field(&comma_list, ","), item) == 0) return true;
    return false;
}

/* mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits. */
static char *unescape_path(char *path)
{
    char *output = path;
    for (const char *input = path; *input; input++) {
        if (*input == '\\' && strspn(input + 1, "01234567") >= 3) {
            *output++ = (char)(64 * (input[1] - '0') + 8 * (input[2] - '0') + (input[3] - '0'));
            input += 3;
        } else {
            *output++ = *input;
        }
    }
    *output = '\0';
    return path;
}

/* Lines are "ID:CONTROLLERS:PATH". Version 2 lists no controllers, and has those that no version 1
 * hierarchy has. */
static bool find_path(const char *root_directory, cgroup *group)
{
    FILE *file = open_file(root_directory, "proc/self/cgroup");
    if (!file) return false;
    char line[PATH_SIZE];
    while (!group->is_version_1 && fgets(line, sizeof line, file)) {
        char *cursor = line;
        split_field(&cursor, ":");
        char *controllers = split_field(&cursor, ":");
        group->is_version_1 = contains_item(controllers, group->controller);
        if (group->is_version_1 || !*controllers)
            snprintf(group->path, PATH_SIZE, "%s", split_field(&cursor, "\n"));
    }
    fclose(file);
    return group->path[0] == '/';
}

/* Parses " - TYPE SOURCE OPTIONS", the end of a line of mountinfo. */
static bool is_hierarchy_mount(char *line, const cgroup *group)
{
    char *cursor = strstr(line, " - ");
    if (!cursor) return false;
    cursor += strlen(" - ");
    const char *type = split_field(&cursor, " ");
    if (!group->is_version_1) return strcmp(type, "cgroup2") == 0;
    split_field(&cursor, " ");
    return strcmp(type, "cgroup") == 0 &&
           contains_item(split_field(&cursor, "\n"), group->controller);
}

/* Parses "ID PARENT DEVICE SUBTREE MOUNT_POINT". A container mounts only its own subtree. */
static bool resolve_directory(const char *root_directory, char *line, cgroup *group)
{
    for (int field = 0; field < 3; field++)
        split_field(&line, " ");
    const char *subtree = unescape_path(split_field(&line, " "));
    const char *mount_point = unescape_path(split_field(&line, " "));
    const size_t subtree_length = strcmp(subtree, "/") == 0 ? 0 : strlen(subtree);
    if (strncmp(group->path, subtree, subtree_length) != 0) return false;
    const char *suffix = group->path + subtree_length;
    if (*suffix && *suffix != '/') return false;
    group->mount_length = strlen(root_directory) + strlen(mount_point);
    return snprintf(group->directory, PATH_SIZE, "%s%s%s", root_directory, mount_point, suffix) <
           PATH_SIZE;
}

static bool find_directory(const char *root_directory, cgroup *group)
{
    FILE *file = open_file(root_directory, "proc/self/mountinfo");
    if (!file) return false;
    char line[PATH_SIZE];
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, file))
        is_found =
            is_hierarchy_mount(line, group) && resolve_directory(root_directory, line, group);
    fclose(file);
    return is_found;
}

/* The integer at field_index in a file of the cgroup. "max", -1 and a missing file give 0. */
static double read_integer(const cgroup *group, const char *name, int field_index)
{
    FILE *file = open_file(group->directory, name);
    if (!file) return 0;
    char line[64];
    if (!fgets(line, sizeof line, file)) line[0] = '\0';
    fclose(file);
    char *cursor = line;
    for (int field = 0; field < field_index; field++)
        split_field(&cursor, " ");
    return (double)pr_max(strtoll(cursor, NULL, 10), 0);
}

static double read_cpu_quota(const cgroup *group)
{
    const double quota =
        read_integer(group, group->is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
    if (quota == 0) return INFINITY;
    const double period = group->is_version_1 ? read_integer(group, "cpu.cfs_period_us", 0)
                                              : read_integer(group, "cpu.max", 1);
    return period > 0 ? quota / period : INFINITY;
}

static double read_memory_limit(const cgroup *group)
{
    const double bytes =
        read_integer(group, group->is_version_1 ? "memory.limit_in_bytes" : "memory.max", 0);
    return bytes > 0 ? bytes : INFINITY;
}

static double find_min_limit(const char *root_directory, const char *controller,
                             double (*read_limit)(const cgroup *))
{
    cgroup group = {.controller = controller};
    if (!find_path(root_directory, &group) || !find_directory(root_directory, &group))
        return INFINITY;
    double limit = read_limit(&group);
    for (char *slash; (slash = strrchr(group.directory + group.mount_length, '/'));) {
        *slash = '\0';
        limit = pr_min_double(limit, read_limit(&group));
    }
    return limit;
}

pr_cgroup_limits pr_read_cgroup_limits(const char *root_directory)
{
    return (pr_cgroup_limits){find_min_limit(root_directory, "cpu", read_cpu_quota),
                              find_min_limit(root_directory, "memory", read_memory_limit)};
}
