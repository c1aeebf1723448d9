#include "journal.h"

#include "tma1/base/fs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define JOURNAL_FILE "migrate.journal"
#define JOURNAL_MAX_BYTES ((size_t)256 * 1024 * 1024)
#define FORMAT_LINE "tma1-migrate-version: 1\n"

int journal_load(struct journal *journal, const struct config *config, struct error *err)
{
    journal->path = config_path(config, JOURNAL_FILE);
    if (fs_read_file(journal->path, JOURNAL_MAX_BYTES, &journal->text, err) < 0)
        return err->code == ENOENT ? 0 : -1;
    if (!str_starts(buf_str(&journal->text), FORMAT_LINE))
        return error_set(err, "cannot use '%s': it is damaged, or from a newer tma1",
                         journal->path);
    return 0;
}

void journal_release(struct journal *journal)
{
    free(journal->path);
    buf_release(&journal->text);
}

int journal_create(struct journal *journal, struct error *err)
{
    buf_add_cstr(&journal->text, FORMAT_LINE);
    return fs_replace_file(journal->path, buf_str(&journal->text), err);
}

int journal_add(struct journal *journal, struct hash mark, struct error *err)
{
    char text[HASH_TEXT_SIZE];
    size_t start = journal->text.len;
    buf_add_str(&journal->text, hash_format(mark, text));
    buf_add_char(&journal->text, '\n');
    int fd = open(journal->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int rc = fd < 0 ? -1 : fs_write_all(fd, str_skip(buf_str(&journal->text), start));
    if (rc < 0)
        error_errno(err, "cannot write '%s'", journal->path);
    if (fd >= 0)
        close(fd);
    return rc;
}

bool journal_has(const struct journal *journal, struct hash mark)
{
    char text[HASH_TEXT_SIZE];
    hash_format(mark, text);
    return str_contains(buf_str(&journal->text), text);
}

void journal_remove(const struct config *config)
{
    char *path = config_path(config, JOURNAL_FILE);
    unlink(path);
    free(path);
}
