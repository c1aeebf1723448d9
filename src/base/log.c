#include "tma1/base/log.h"

#include "tma1/base/clock.h"
#include "tma1/base/fs.h"
#include "tma1/base/json.h"

#include <sys/stat.h>
#include <unistd.h>

#define LOG_FILE_MAX_BYTES ((off_t)128 * 1024 * 1024)

static const char *const level_names[] = {"DEBUG", "INFO", "WARN", "ERROR"};

static int log_fd = STDERR_FILENO;
static _Atomic enum log_level least_level = LOG_LEVEL_WARN;

void log_open(int fd, enum log_level level)
{
    log_fd = fd;
    least_level = level;
    struct stat info;
    bool oversized =
        fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_size >= LOG_FILE_MAX_BYTES;
    if (fd == STDOUT_FILENO && oversized && ftruncate(fd, 0) == 0)
        (void)lseek(fd, 0, SEEK_SET);
}

void log_set_level(enum log_level level)
{
    least_level = level;
}

bool log_level_parse(struct str name, enum log_level *level)
{
    for (size_t i = 0; i < COUNT_OF(level_names); i++) {
        if (str_is_nocase(name, level_names[i])) {
            *level = (enum log_level)i;
            return true;
        }
    }
    return false;
}

void log_write(enum log_level level, const char *message, const struct log_field fields[])
{
    if (level < least_level)
        return;
    char now[CLOCK_TEXT_SIZE];
    clock_format(clock_now_ms(), now);
    struct buf line = BUF_INIT;
    buf_printf(&line, "{\"time\":\"%s\",\"level\":\"%s\",\"msg\":", now, level_names[level]);
    json_add_string(&line, str_of(message));
    for (const struct log_field *field = fields; field->name; field++) {
        buf_add_char(&line, ',');
        json_add_string(&line, str_of(field->name));
        buf_add_char(&line, ':');
        if (field->text)
            json_add_string(&line, str_of(field->text));
        else
            buf_add_int(&line, field->number);
    }
    buf_add_cstr(&line, "}\n");
    (void)fs_write_all(log_fd, buf_str(&line));
    buf_release(&line);
}
