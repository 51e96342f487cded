/* Paths into JSON documents: `$.a[2]['b c']`, where the `$` and the first dot may be left out. */
#include "values/json.h"
#include "values/text.h"

static size_t size_before(Slice text, char stop, char other_stop) {
  size_t size = 0;
  while (size < text.size && text.bytes[size] != stop && text.bytes[size] != other_stop)
    size++;
  return size;
}

/* Reads what follows a `[`, and gives its size up to where the `]` should be, or 0. */
static size_t read_subscript(Slice text, JsonStep *step) {
  if (text.size > 0 && (*text.bytes == '\'' || *text.bytes == '"')) {
    step->key =
        (Slice){text.bytes + 1, size_before(slice_after(text, 1), *text.bytes, *text.bytes)};
    return step->key.size + 2;
  }
  size_t size = 0;
  for (step->index = 0; size < min_size(text.size, 18) && is_digit(text.bytes[size]); size++)
    step->index = step->index * 10 + (text.bytes[size] - '0');
  return size;
}

bool json_path_next(Slice *path, JsonStep *step) {
  *step = (JsonStep){SLICE(""), -1};
  if (path->size == 0)
    return false;
  if (*path->bytes == '[') {
    size_t end = 1 + read_subscript(slice_after(*path, 1), step);
    if (end == 1 || end >= path->size || path->bytes[end] != ']')
      return false;
    *path = slice_after(*path, end + 1);
    return true;
  }
  Slice rest = slice_after(*path, *path->bytes == '.');
  step->key = (Slice){rest.bytes, size_before(rest, '.', '[')};
  if (step->key.size > 0)
    *path = slice_after(rest, step->key.size);
  return step->key.size > 0;
}

bool json_path_check(Slice *path) {
  if (path->size > 0 && size_before(*path, '.', '[') == 1 && *path->bytes == '$')
    *path = slice_after(*path, 1);
  Slice rest = *path;
  for (JsonStep step; json_path_next(&rest, &step);)
    ;
  return rest.size == 0;
}

static JsonValue *follow(const JsonValue *value, JsonStep step) {
  JsonValue *item =
      value->type == (step.index < 0 ? JSON_OBJECT : JSON_ARRAY) ? value->first : NULL;
  while (item && (step.index < 0 ? !slice_equal(item->key, step.key) : step.index-- > 0))
    item = item->next;
  return item;
}

Status json_find(JsonParser *parser, Slice text, Slice path, Arena *arena, JsonValue **found) {
  JsonStep step;
  unsigned levels = 0;
  for (Slice rest = path; json_path_next(&rest, &step);)
    levels++;
  TRY(json_parse(parser, text, levels, arena, found));
  while (*found && json_path_next(&path, &step))
    *found = follow(*found, step);
  return *found ? json_compact(*found, arena, &(*found)->text) : OK;
}
