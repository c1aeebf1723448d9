#include "unpack.h"

#include "tma1/base/fs.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BLOCK_SIZE 65536
#define PROGRAM_MAX_BYTES (INT64_C(4) << 30)

static int check_cancelled(struct unpack *unpack, struct error *err)
{
    return atomic_load(&unpack->cancelled) ? error_set_code(err, ECANCELED, "cancelled") : 0;
}

static int hash_file(struct unpack *unpack, int fd, EVP_MD_CTX *context, struct error *err)
{
    char block[BLOCK_SIZE];
    ssize_t len;
    while ((len = read(fd, block, sizeof(block))) > 0) {
        if (check_cancelled(unpack, err) < 0)
            return -1;
        EVP_DigestUpdate(context, block, (size_t)len);
    }
    if (len < 0 || lseek(fd, 0, SEEK_SET) < 0)
        return error_errno(err, "cannot read '%s'", unpack->archive);
    return 0;
}

static int verify(struct unpack *unpack, int fd, struct error *err)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (!context || !EVP_DigestInit_ex(context, EVP_sha256(), NULL))
        abort();
    int rc = hash_file(unpack, fd, context, err);
    unsigned char digest[EVP_MAX_MD_SIZE] = {0};
    EVP_DigestFinal_ex(context, digest, NULL);
    EVP_MD_CTX_free(context);

    char actual[SHA256_TEXT_SIZE];
    hex_format(digest, SHA256_BYTES, actual);
    if (rc == 0 && !str_is_nocase(str_of(actual), unpack->sha256))
        return error_set_code(err, EBADMSG, "wrong checksum: the archive's SHA-256 is %s, not %s",
                              actual, unpack->sha256);
    return rc;
}

static int damaged(struct archive *archive, struct error *err)
{
    const char *cause = archive_error_string(archive);
    return error_set(err, "the archive is damaged: %s", cause ? cause : "no cause is known");
}

static bool is_program(struct archive_entry *entry)
{
    struct str path = str_of(archive_entry_pathname(entry));
    return archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
           str_is(path_base(path), "greptime") && !str_starts(path, "/") &&
           !str_contains(path, "../");
}

static int copy_member(struct unpack *unpack, struct archive *archive, int fd, struct error *err)
{
    char block[BLOCK_SIZE];
    la_ssize_t len;
    while ((len = archive_read_data(archive, block, sizeof(block))) > 0) {
        if (check_cancelled(unpack, err) < 0)
            return -1;
        if (fs_write_all(fd, (struct str){block, (size_t)len}) < 0)
            return error_errno(err, "cannot write '%s'", unpack->program);
    }
    if (len < 0)
        return damaged(archive, err);
    return fsync(fd) < 0 ? error_errno(err, "cannot write '%s'", unpack->program) : 0;
}

static int write_program(struct unpack *unpack, struct archive *archive, struct error *err)
{
    unlink(unpack->program);
    int fd = open(unpack->program, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRWXU);
    if (fd < 0)
        return error_errno(err, "cannot create '%s'", unpack->program);
    int rc = copy_member(unpack, archive, fd, err);
    close(fd);
    if (rc < 0)
        unlink(unpack->program);
    return rc;
}

static int extract(struct unpack *unpack, struct archive *archive, int fd, struct error *err)
{
    archive_read_support_filter_gzip(archive);
    archive_read_support_format_tar(archive);
    if (archive_read_open_fd(archive, fd, BLOCK_SIZE) != ARCHIVE_OK)
        return damaged(archive, err);
    for (;;) {
        struct archive_entry *entry;
        int rc = archive_read_next_header(archive, &entry);
        if (rc == ARCHIVE_EOF)
            return error_set(err, "the archive holds no file named 'greptime'");
        if (rc != ARCHIVE_OK && rc != ARCHIVE_WARN)
            return damaged(archive, err);
        if (archive_entry_size(entry) > PROGRAM_MAX_BYTES)
            return error_set(err, "the archive holds a file of more than 4 GiB");
        if (is_program(entry))
            return write_program(unpack, archive, err);
    }
}

int unpack_program(struct unpack *unpack, struct error *err)
{
    int fd = open(unpack->archive, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot open '%s'", unpack->archive);
    int rc = verify(unpack, fd, err);
    if (rc == 0) {
        struct archive *archive = archive_read_new();
        if (!archive)
            abort();
        rc = extract(unpack, archive, fd, err);
        archive_read_free(archive);
    }
    close(fd);
    return rc;
}
