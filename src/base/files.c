#include "moonjar/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"

/* Takes the descriptor. A full disk may show only on closing. */
static bool write_and_close(int descriptor, mj_file_writer *writer, void *context)
{
    if (descriptor < 0) return false;
    FILE *file = fdopen(descriptor, "w");
    if (file) writer(file, context);
    int failure = file && !ferror(file) ? 0 : errno ? errno : EIO;
    if ((file ? fclose(file) : close(descriptor)) != 0 && !failure) failure = errno;
    errno = failure;
    return !failure;
}

/* The draft has no name until it is whole, where the file system can do that. */
static bool write_draft(const char *folder, const char *draft, mode_t mode, mj_file_writer *writer,
                        void *context)
{
    int nameless = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    int copy = nameless < 0 ? -1 : fcntl(nameless, F_DUPFD_CLOEXEC, 0);
    bool is_written = write_and_close(copy, writer, context) &&
                      linkat(AT_FDCWD, mj_link_of(nameless).text, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0;
    if (nameless >= 0) close(nameless);
    if (copy >= 0) return is_written;
    return write_and_close(open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode), writer, context);
}

bool mj_file_replace(const char *path, mode_t mode, mj_file_writer *writer, void *context)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    /* Opening a file that is read-only fails as it should. */
    if (exists && (!S_ISREG(old.st_mode) || access(path, W_OK) != 0))
        return write_and_close(open(path, O_WRONLY | O_CLOEXEC), writer, context);

    char real[PATH_MAX], copy[PATH_MAX], draft[PATH_MAX + NAME_MAX];
    if (realpath(path, real)) path = real;
    snprintf(copy, sizeof copy, "%s", path);
    const char *folder = dirname(copy);
    uint64_t unique;
    if (getrandom(&unique, sizeof unique, 0) < 0) return false;
    snprintf(draft, sizeof draft, "%s/.moonjar-%016" PRIx64, folder, unique);
    if (exists) mode = old.st_mode & (mode | S_IXUSR | S_IXGRP | S_IXOTH);
    if (write_draft(folder, draft, mode, writer, context)) {
        if (exists) chmod(draft, mode); /* the umask is for new files */
        if (rename(draft, path) == 0) return true;
    }
    int failure = errno;
    unlink(draft);
    errno = failure;
    return false;
}

const char *mj_temporary_folder(void)
{
    static char real[PATH_MAX];
    const char *chosen = getenv("TMPDIR");
    return (chosen && *chosen == '/' && realpath(chosen, real)) || realpath("/tmp", real) ? real : "/tmp";
}
