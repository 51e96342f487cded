#include "engine/session.h"

#include "base/files.h"
#include "base/system.h"

void session_init(Session *session) {
  *session = (Session){.host = {.files = system_files(),
                                .threads = (unsigned)min_size(system_processors(), MAX_THREADS),
                                .batch_bytes = DEFAULT_BATCH_BYTES,
                                .hash_seed = system_random()}};
  memory_init(&session->host.memory);
  sources_init(&session->sources, &session->host.memory);
  lock_init(&session->lock);
  session->notices = buffer_make(&session->host.memory);
}

void session_free(Session *session) {
  sources_free(&session->sources);
  buffer_free(&session->notices);
  lock_free(&session->lock);
}

Status session_notice(Session *session, const char *message) {
  lock_acquire(&session->lock);
  Status status = buffer_append(&session->notices, message, strlen(message) + 1);
  lock_release(&session->lock);
  return status;
}

Buffer session_take_notices(Session *session) {
  lock_acquire(&session->lock);
  Buffer notices = session->notices;
  session->notices = buffer_make(&session->host.memory);
  lock_release(&session->lock);
  return notices;
}
