/* The log: one JSON object per line, with `time`, `level`, `msg` and fields. Any thread. */
#ifndef TMA1_BASE_LOG_H
#define TMA1_BASE_LOG_H

#include "tma1/base/str.h"

enum log_level {
    LOG_LEVEL_DEBUG,
    LOG_LEVEL_INFO,
    LOG_LEVEL_WARN,
    LOG_LEVEL_ERROR,
    LOG_LEVEL_OFF, /* only for log_open */
};

struct log_field {
    const char *name;
    const char *text; /* NULL for a number */
    int64_t number;
};

#define LOG_TEXT(name, text) ((struct log_field){(name), (text), 0})
#define LOG_INT(name, number) ((struct log_field){(name), NULL, (int64_t)(number)})

/* log_info("store started", LOG_INT("pid", pid), LOG_TEXT("engine", name)); */
#define log_debug(...) LOG_WITH_FIELDS(LOG_LEVEL_DEBUG, __VA_ARGS__, LOG_TEXT(NULL, NULL))
#define log_info(...) LOG_WITH_FIELDS(LOG_LEVEL_INFO, __VA_ARGS__, LOG_TEXT(NULL, NULL))
#define log_warn(...) LOG_WITH_FIELDS(LOG_LEVEL_WARN, __VA_ARGS__, LOG_TEXT(NULL, NULL))
#define log_error(...) LOG_WITH_FIELDS(LOG_LEVEL_ERROR, __VA_ARGS__, LOG_TEXT(NULL, NULL))
#define LOG_WITH_FIELDS(level, message, ...) \
    log_write(level, message, (const struct log_field[]){__VA_ARGS__})

/* Until this is called, warnings and errors go to stderr. Call it before starting threads.
 * A regular file of 128 MiB or more behind stdout is truncated. */
void log_open(int fd, enum log_level level);
void log_set_level(enum log_level level);
bool log_level_parse(struct str name, enum log_level *level);
/* `fields` ends with one whose name is NULL. */
void log_write(enum log_level level, const char *message, const struct log_field fields[]);

#endif
