/* The operating system's FileSystem, in which a File is a descriptor. */
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/posix.h"
#include "base/system.h"

static int open_file(void *context, const char *path, File *file) {
  (void)context;
  *file = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
  return posix_outcome(*file);
}

static int describe_file(void *context, File file, FileInfo *info) {
  (void)context;
  struct stat status;
  if (fstat((int)file, &status) != 0)
    return errno;
  /* Files under /proc claim to be empty, and standard input may have been read in part. */
  info->is_stream =
      !S_ISREG(status.st_mode) || status.st_size == 0 || lseek((int)file, 0, SEEK_CUR) != 0;
  info->size = (uint64_t)status.st_size;
  info->identity = (uint64_t)status.st_ino ^ (uint64_t)status.st_dev << 40;
  info->version = (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
  return S_ISDIR(status.st_mode) ? EISDIR : 0;
}

/* No signal reaches a worker, so it must come back now and then to see if it should stop. */
static int read_stream(File file, void *bytes, size_t *size) {
  enum { PATIENCE_MILLISECONDS = 50 };
  struct pollfd ready = {.fd = (int)file, .events = POLLIN};
  int events = poll(&ready, 1, PATIENCE_MILLISECONDS);
  ssize_t got = events > 0 ? read((int)file, bytes, *size) : -1;
  *size = got < 0 ? 0 : (size_t)got;
  return events == 0 || (got < 0 && errno == EINTR) ? EAGAIN : posix_outcome(got);
}

static int read_file(void *context, File file, uint64_t offset, void *bytes, size_t *size) {
  (void)context;
  if (offset == STREAM_OFFSET)
    return read_stream(file, bytes, size);
  ssize_t got = 0;
  do
    got = pread((int)file, bytes, *size, (off_t)offset);
  while (got < 0 && errno == EINTR);
  *size = got < 0 ? 0 : (size_t)got;
  return posix_outcome(got);
}

static void close_file(void *context, File file) {
  (void)context;
  close((int)file);
}

static int glob_files(void *context, const char *pattern, FoundPath found, void *finder) {
  (void)context;
  glob_t matches = {0};
  int code = glob(pattern, GLOB_NOSORT | GLOB_MARK, NULL, &matches) == GLOB_NOSPACE ? ENOMEM : 0;
  for (size_t i = 0; code == 0 && i < matches.gl_pathc; i++) {
    const char *path = matches.gl_pathv[i];
    if (path[strlen(path) - 1] != '/')
      code = found(finder, path);
  }
  globfree(&matches);
  return code;
}

/* Writing into blocks that are already allocated costs ext4 a tenth less. It is only a hint. */
static void allocate_ahead(File file, uint64_t offset, size_t size) {
#ifdef __linux__
  const uint64_t step = 8 << 20;
  uint64_t boundary = (offset + size) / step * step;
  if (boundary > offset)
    (void)fallocate((int)file, FALLOC_FL_KEEP_SIZE, (off_t)boundary, (off_t)step);
#else
  (void)file, (void)offset, (void)size;
#endif
}

/* Whether a failed write is worth repeating. A pipe may be inherited in non-blocking mode. */
static bool should_retry(File file) {
  struct pollfd ready = {.fd = (int)file, .events = POLLOUT};
  return errno == EINTR || (errno == EAGAIN && (poll(&ready, 1, -1) >= 0 || errno == EINTR));
}

static int write_file(void *context, File file, uint64_t offset, const void *bytes, size_t size) {
  (void)context;
  if (offset != STREAM_OFFSET)
    allocate_ahead(file, offset, size);
  else if (file == STDOUT_FILENO)
    (void)fflush(stdout); /* what Lua has printed comes first */
  for (size_t done = 0; done < size;) {
    const char *rest = (const char *)bytes + done;
    ssize_t put = offset == STREAM_OFFSET
                      ? write((int)file, rest, size - done)
                      : pwrite((int)file, rest, size - done, (off_t)(offset + done));
    if (put < 0 && !should_retry(file))
      return errno;
    done += put < 0 ? 0 : (size_t)put;
  }
  return 0;
}

int posix_scratch_name(const char *directory, char *name) {
  int size = snprintf(name, MAX_PATH_SIZE, "%s/.limpa-%016" PRIx64, directory, system_random());
  return size < MAX_PATH_SIZE ? 0 : ENAMETOOLONG;
}

int posix_create(const char *directory, unsigned permissions, bool unnamed, char *name,
                 File *file) {
  *name = '\0';
#ifdef O_TMPFILE
  *file = unnamed ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, permissions) : -1;
  if (*file >= 0)
    return 0;
#else
  (void)unnamed;
#endif
  int code = posix_scratch_name(directory, name);
  if (code != 0)
    return code;
  *file = open(name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, permissions);
  return posix_outcome(*file);
}

static int open_temporary(void *context, const char *directory, File *file) {
  (void)context;
  char name[MAX_PATH_SIZE];
  if (!*directory)
    directory = getenv("TMPDIR");
  int code = posix_create(directory && *directory ? directory : "/tmp", 0600, true, name, file);
  if (code == 0 && *name)
    unlink(name);
  return code;
}

const FileSystem *system_files(void) {
  static const FileSystem files = {
      .open = open_file,
      .describe = describe_file,
      .read = read_file,
      .close = close_file,
      .glob = glob_files,
      .write = write_file,
      .temporary = open_temporary,
      .begin = posix_begin,
      .finish = posix_finish,
      .commit = posix_commit,
      .end = posix_end,
  };
  return &files;
}
