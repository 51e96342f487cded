#include "formats/xlsx/cutter.h"

#include <stdio.h>

enum { MAX_ITEM_SIZE = 64 << 20, LEAST_FIRST_SIZE = 512, TAG_SIZE = 64 };

static void find_prefix(Cutter *cutter, Slice text) {
  const char *root = cutter->shape->parents[0];
  const char *name = memmem(text.bytes, text.size, root, strlen(root));
  const char *tag = name ? memrchr(text.bytes, '<', (size_t)(name - text.bytes)) : NULL;
  if (tag && name[-1] == ':')
    (void)snprintf(cutter->prefix, sizeof cutter->prefix, "%.*s", (int)(name - tag - 1), tag + 1);
}

/* Where the last item starts, or NULL. */
static const char *find_last_item(const Cutter *cutter, Slice text) {
  char room[TAG_SIZE];
  Slice tag = {room,
               (size_t)snprintf(room, TAG_SIZE, "<%s%s", cutter->prefix, cutter->shape->item)};
  const char *end = text.bytes + text.size - 1, *at = end;
  while ((at = memrchr(text.bytes, '<', (size_t)(at - text.bytes))))
    if (slice_starts_with((Slice){at, (size_t)(end - at)}, tag) &&
        strchr(" \t\r\n>/", at[tag.size]))
      break;
  return at;
}

/* Whether the text ends inside a comment or a CDATA section, where a tag is none. */
static bool ends_quoted(const char *at, const char *end) {
  for (const char *mark = at + 1; mark < end && (mark = memchr(mark, '!', (size_t)(end - mark)));) {
    mark++;
    if (mark[-2] != '<')
      continue;
    if (!(mark = memmem(mark, (size_t)(end - mark), *mark == '[' ? "]]>" : "-->", 3)))
      return true;
  }
  return false;
}

/* How much of the text can go, or 0. */
static size_t find_cut(const Cutter *cutter, Slice text) {
  const char *item = text.size > 0 ? find_last_item(cutter, text) : NULL;
  return item && !ends_quoted(text.bytes, item) ? (size_t)(item - text.bytes) : 0;
}

static Status append_parents(const Cutter *cutter, bool closes, Buffer *document) {
  for (size_t i = 0; i < 2; i++) {
    const char *name = cutter->shape->parents[closes ? 1 - i : i];
    char tag[TAG_SIZE];
    if (name && snprintf(tag, sizeof tag, "<%s%s%s>", closes ? "/" : "", cutter->prefix, name) > 0)
      TRY(buffer_append_slice(document, slice_of(tag)));
  }
  return OK;
}

static void count_lines(Cutter *cutter, Slice text) {
  const char *end = text.bytes + text.size;
  for (const char *at = text.bytes; (at = memchr(at, '\n', (size_t)(end - at))); at++)
    cutter->lines++;
}

/* Reads until what follows `start` can be cut, and gives where. At the end, that is all of it. */
static Status read_to_cut(Cutter *cutter, size_t size, Buffer *document, size_t start, size_t *cut,
                          Error *error) {
  for (*cut = 0; *cut == 0 && !cutter->ended; size = max_size(size, document->size)) {
    if (document->size > MAX_ITEM_SIZE)
      return FAIL(error, ERR_DATA, "%s has a row or a string of more than the limit of %d MB",
                  archive_place(cutter->archive), MAX_ITEM_SIZE >> 20);
    size = min_size(size, MAX_ITEM_SIZE + 1 - document->size);
    TRY(archive_read(cutter->archive, size, document, &cutter->ended, error));
    Slice text = slice_after(buffer_slice(document), start);
    if (!cutter->started)
      find_prefix(cutter, text);
    cutter->started = true;
    *cut = cutter->ended ? text.size : find_cut(cutter, text);
  }
  return OK;
}

Status cutter_next(Cutter *cutter, size_t size, Buffer *document, uint64_t *lines_before,
                   Error *error) {
  document->size = 0;
  if (cutter->started)
    TRY(append_parents(cutter, false, document));
  else
    size = max_size(size, LEAST_FIRST_SIZE);
  size_t start = document->size, cut = 0;
  TRY(buffer_append_slice(document, buffer_slice(&cutter->rest)));
  TRY(read_to_cut(cutter, size, document, start, &cut, error));
  cutter->rest.size = 0;
  TRY(buffer_append_slice(&cutter->rest, slice_after(buffer_slice(document), start + cut)));
  document->size = start + cut;
  *lines_before = cutter->lines;
  count_lines(cutter, buffer_slice(document));
  return cutter->ended ? OK : append_parents(cutter, true, document);
}
