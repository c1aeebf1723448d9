/* The data directory, and the room that it has. */
#include "examination.h"

#include "tma1/base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MIB (INT64_C(1024) * 1024)
#define SCARCE_BYTES (512 * MIB)
#define EXHAUSTED_BYTES (16 * MIB)
#define DEPTH_MAX 32
#define BLOCK_BYTES 512

/* Takes `fd`. It opens only folders: closing a file would release the daemon's locks on it. */
static int64_t bytes_below(int fd, int depth)
{
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder) {
        if (fd >= 0)
            close(fd);
        return 0;
    }
    int64_t bytes = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        struct stat info;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
            fstatat(fd, name, &info, AT_SYMLINK_NOFOLLOW) < 0)
            continue;
        bytes += (int64_t)info.st_blocks * BLOCK_BYTES;
        if (S_ISDIR(info.st_mode) && depth < DEPTH_MAX)
            bytes += bytes_below(openat(fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), depth + 1);
    }
    closedir(folder);
    return bytes;
}

/* The data directory, or while there is none, what it would be created in. */
static const char *nearest_existing(struct doctor *doctor, struct stat *info)
{
    struct str path = str_of(doctor->config.data_dir);
    while (stat(path.ptr, info) < 0 && path.len > 1)
        path = arena_copy(&doctor->arena, path_parent(path));
    return path.ptr;
}

static void check_access(struct doctor *doctor, const char *path, const struct stat *info)
{
    const char *word = shell_quote(&doctor->arena, path);
    struct problem problem = {LEVEL_FAIL, "disk"};
    if (!S_ISDIR(info->st_mode)) {
        problem.message = DOCTOR_TEXT(doctor, "'%s' is in the data directory's way", path);
        problem.fix = DOCTOR_TEXT(doctor, "mv -i %s %s.old", word, word);
    } else if (access(path, R_OK | W_OK | X_OK) < 0) {
        bool is_ours_to_open = errno == EACCES && info->st_uid == geteuid();
        const char *cause = strerror(errno);
        problem.message = DOCTOR_TEXT(doctor, "cannot write in '%s': %s", path, cause);
        problem.fix =
            DOCTOR_TEXT(doctor, "%s %s", is_ours_to_open ? "chmod u+rwx" : "ls -ld", word);
        problem.advice = is_ours_to_open ? NULL : "set TMA1_DATA_DIR to a folder you can write in";
    } else if (strcmp(path, doctor->config.data_dir) == 0 && (info->st_mode & S_IWOTH)) {
        problem.level = LEVEL_WARN;
        problem.message = DOCTOR_TEXT(doctor, "every user can write in '%s'", path);
        problem.fix = DOCTOR_TEXT(doctor, "chmod 700 %s", word);
    }
    if (problem.message)
        doctor_note(doctor, problem);
}

static void check_room(struct doctor *doctor, const char *path)
{
    struct statvfs volume;
    if (statvfs(path, &volume) < 0 || volume.f_blocks == 0)
        return;
    int64_t free_bytes = (int64_t)volume.f_bavail * (int64_t)volume.f_frsize;
    write_int(&doctor->report, "free_bytes", free_bytes);
    if (free_bytes >= SCARCE_BYTES)
        return;
    struct problem problem = {free_bytes < EXHAUSTED_BYTES ? LEVEL_FAIL : LEVEL_WARN, "disk"};
    problem.message = DOCTOR_TEXT(doctor, "only %lld MiB are free for the data directory",
                                  (long long)(free_bytes / MIB));
    problem.fix = DOCTOR_TEXT(doctor, "du -sh %s/*", shell_quote(&doctor->arena, path));
    problem.advice = "free some space; a shorter TMA1_DATA_TTL deletes older text";
    doctor_note(doctor, problem);
}

void doctor_check_disk(struct doctor *doctor)
{
    struct stat info = {0};
    const char *path = nearest_existing(doctor, &info);
    int fd = open(doctor->config.data_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    write_open(&doctor->report, "disk", '{');
    write_int(&doctor->report, "data_bytes", bytes_below(fd, 0));
    check_access(doctor, path, &info);
    check_room(doctor, path);
    write_close(&doctor->report, '}');
}
