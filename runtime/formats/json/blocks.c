#include "formats/json/blocks.h"

#include <inttypes.h>

#include "formats/json/extent.h"
#include "table/cell.h"
#include "values/json_text.h"
#include "values/text.h"

enum { READ_SIZE = 64 << 10, MAX_RECORD_SIZE = MAX_CELL_SIZE / 2, END_OF_TEXT = -1 };

void json_place_advance(JsonPlace *place, Slice text) {
  const char *end = text.bytes + text.size;
  for (const char *at = text.bytes; (at = memchr(at, '\n', (size_t)(end - at))); place->line++)
    place->line_start = place->offset + (uint64_t)(++at - text.bytes);
  place->offset += text.size;
}

Status json_fail_at(const Input *input, JsonPlace place, const char *problem, Error *error) {
  return FAIL(error, ERR_DATA, "%s, line %" PRIu64 ", column %" PRIu64 ": %s", input_name(input),
              place.line, place.offset - place.line_start + 1, problem);
}

void json_cutter_free(JsonCutter *cutter) {
  buffer_free(&cutter->window);
}

/* --- Moving through the text --- */

static Slice ahead(const JsonCutter *cutter) {
  return slice_after(buffer_slice(&cutter->window), cutter->at);
}

static Slice behind(const JsonCutter *cutter) {
  return (Slice){buffer_slice(&cutter->window).bytes, cutter->at};
}

static JsonPlace here(const JsonCutter *cutter) {
  JsonPlace place = cutter->place;
  json_place_advance(&place, behind(cutter));
  return place;
}

static Status fail_here(const JsonCutter *cutter, const char *problem, Error *error) {
  Status status = json_fail_at(cutter->input, here(cutter), problem, error);
  error_append(error, "%s", json_slip(ahead(cutter), 0));
  return status;
}

static void drop_behind(JsonCutter *cutter) {
  if (cutter->at == 0)
    return;
  Slice rest = ahead(cutter);
  cutter->place = here(cutter);
  memmove(cutter->window.bytes, rest.bytes, rest.size);
  cutter->window.size = rest.size;
  cutter->at = 0;
}

static Status refuse_size(const JsonCutter *cutter, Error *error) {
  return json_fail_at(cutter->input, cutter->place,
                      "a record is longer than 256 MB; if it holds the records, give their `path`",
                      error);
}

/* Leaves nothing ahead only at the end of the text. */
static Status fill(JsonCutter *cutter, Error *error) {
  Buffer *window = &cutter->window;
  if (cutter->at < window->size)
    return OK;
  if (!cutter->keeps)
    drop_behind(cutter);
  if (window->size > MAX_RECORD_SIZE)
    return refuse_size(cutter, error);
  return input_read_onto(cutter->input, cutter->place.offset + window->size, READ_SIZE, window,
                         error);
}

/* Skips spaces, and gives the byte after them. */
static Status peek(JsonCutter *cutter, int *next, Error *error) {
  for (;; cutter->at++) {
    TRY(fill(cutter, error));
    *next = ahead(cutter).size > 0 ? (uint8_t)*ahead(cutter).bytes : END_OF_TEXT;
    if (!json_is_space((char)*next))
      return OK;
  }
}

static Status refuse_next(const JsonCutter *cutter, const char *problem, Error *error) {
  return fail_here(cutter, ahead(cutter).size > 0 ? problem : "the JSON is cut off", error);
}

static Status skip_extent(JsonCutter *cutter, JsonExtent extent, Error *error) {
  while (!extent.ended) {
    TRY(fill(cutter, error));
    if (ahead(cutter).size == 0)
      return fail_here(cutter, "the JSON is cut off, or has a quote or bracket too few", error);
    cutter->at += json_extent_scan(&extent, ahead(cutter));
  }
  return extent.depth > 0 ? fail_here(cutter, "values are nested more than 500 deep", error) : OK;
}

static Status skip_value(JsonCutter *cutter, Error *error) {
  int next = 0;
  TRY(peek(cutter, &next, error));
  if (next == ']')
    return refuse_next(cutter, "a value is missing, or the comma before is one too many", error);
  if (next == ',' || next == '}' || slice_starts_with(ahead(cutter), SLICE("//")) ||
      slice_starts_with(ahead(cutter), SLICE("/*")))
    return refuse_next(cutter, "a value is missing", error);
  return skip_extent(cutter, (JsonExtent){0}, error);
}

/* Steps over the comma after an item, or stops before `closer`. */
static Status pass_comma(JsonCutter *cutter, char closer, bool *more, Error *error) {
  int next = 0;
  TRY(peek(cutter, &next, error));
  *more = next == ',';
  cutter->at += *more;
  return *more || next == closer
             ? OK
             : refuse_next(cutter, "a comma or a closing bracket is missing", error);
}

/* Steps into an array or an object. */
static Status enter(JsonCutter *cutter, char closer, bool *more, Error *error) {
  int next = 0;
  cutter->at++;
  cutter->depth++;
  TRY(peek(cutter, &next, error));
  *more = next != closer;
  return OK;
}

/* --- Finding the records --- */

static Status compare_escaped_key(Memory *memory, Slice source, Slice wanted, bool *same) {
  JsonParser *parser = json_parser_new(memory);
  Arena arena = arena_make(memory);
  JsonValue *key = NULL;
  Status status = parser ? json_parse(parser, source, 0, &arena, &key) : ERR_MEMORY;
  *same = status == OK && slice_equal(key->text, wanted);
  arena_free(&arena);
  json_parser_free(parser);
  return status == ERR_MEMORY ? status : OK;
}

static Status pass_key(JsonCutter *cutter, Slice wanted, bool *same, Error *error) {
  int next = 0;
  TRY(peek(cutter, &next, error));
  if (next != '"')
    return refuse_next(cutter, "a key in double quotes is missing", error);
  uint64_t start = cutter->place.offset + cutter->at;
  if (cutter->at > READ_SIZE)
    drop_behind(cutter);
  cutter->keeps = true;
  TRY(skip_value(cutter, error));
  cutter->keeps = false;
  Slice source = slice_after(behind(cutter), start - cutter->place.offset);
  *same = slice_equal((Slice){source.bytes + 1, source.size - 2}, wanted);
  if (memchr(source.bytes, '\\', source.size))
    TRY(compare_escaped_key(cutter->window.memory, source, wanted, same));
  TRY(peek(cutter, &next, error));
  cutter->at += next == ':';
  return next == ':' ? OK : refuse_next(cutter, "a colon is missing", error);
}

static Status follow_step(JsonCutter *cutter, JsonStep step, bool *found, Error *error) {
  char closer = step.index < 0 ? '}' : ']';
  int next = 0;
  bool more = false;
  *found = false;
  TRY(peek(cutter, &next, error));
  if (next == (step.index < 0 ? '{' : '['))
    TRY(enter(cutter, closer, &more, error));
  for (int64_t index = 0; more; index++) {
    *found = index == step.index;
    if (step.index < 0)
      TRY(pass_key(cutter, step.key, found, error));
    if (*found)
      return OK;
    TRY(skip_value(cutter, error));
    TRY(pass_comma(cutter, closer, &more, error));
  }
  return OK;
}

static Status follow_path(JsonCutter *cutter, Slice path, Error *error) {
  Slice rest = path;
  bool found = true;
  for (JsonStep step; found && json_path_next(&rest, &step);)
    TRY(follow_step(cutter, step, &found, error));
  path.size -= rest.size;
  return found ? OK
               : FAIL(error, ERR_DATA, "%s has nothing at the path '%s'; check the option path",
                      input_name(cutter->input), text_excerpt(path).text);
}

/* Whether an object ends where its line does. */
static bool fills_line(Slice text) {
  const char *end = memchr(text.bytes, '\n', text.size);
  Slice line = {text.bytes, end ? (size_t)(end - text.bytes) : text.size};
  JsonExtent extent = {0};
  size_t size = json_extent_scan(&extent, line);
  return extent.ended && text_is_blank(slice_after(line, size));
}

/* Checks what follows the last record. */
static Status finish(JsonCutter *cutter, Error *error) {
  int next = 0;
  cutter->ended = true;
  if (cutter->depth > 0)
    TRY(skip_extent(cutter, (JsonExtent){.depth = cutter->depth}, error));
  TRY(peek(cutter, &next, error));
  return next == END_OF_TEXT ? OK : fail_here(cutter, "more text follows the JSON's end", error);
}

Status json_cutter_start(JsonCutter *cutter, Slice path, bool lines_allowed, Error *error) {
  int next = 0;
  bool more = true;
  TRY(peek(cutter, &next, error));
  if (next == END_OF_TEXT)
    return fail_here(cutter, "there is nothing in it; JSON with no records is []", error);
  TRY(follow_path(cutter, path, error));
  TRY(peek(cutter, &next, error));
  if (next == '[') {
    cutter->layout = LAYOUT_ARRAY;
    TRY(enter(cutter, ']', &more, error));
    return more ? OK : finish(cutter, error);
  }
  if (next != '{')
    return fail_here(cutter, "there should be a JSON array of objects here, or an object", error);
  cutter->layout = path.size > 0 ? LAYOUT_SINGLE : LAYOUT_SEQUENCE;
  if (path.size == 0 && lines_allowed && fills_line(ahead(cutter))) {
    cutter->layout = LAYOUT_LINES;
    cutter->place = here(cutter);
  }
  return OK;
}

/* --- Cutting --- */

/* Lines need no window: they are read straight into the block. */
static Status cut_lines(JsonCutter *cutter, size_t size, Buffer *block, Error *error) {
  for (const char *last = NULL; !last && !cutter->ended;) {
    size_t before = block->size;
    if (before > MAX_RECORD_SIZE)
      return refuse_size(cutter, error);
    TRY(input_read_onto(cutter->input, cutter->place.offset + before, size, block, error));
    cutter->ended = block->size - before < size;
    last = cutter->ended ? NULL : memrchr(block->bytes + before, '\n', size);
    if (last)
      block->size = (size_t)(last + 1 - block->bytes);
  }
  json_place_advance(&cutter->place, buffer_slice(block));
  return OK;
}

static Status pass_record(JsonCutter *cutter, bool *more, Error *error) {
  int next = END_OF_TEXT;
  TRY(skip_value(cutter, error));
  if (cutter->layout == LAYOUT_ARRAY)
    return pass_comma(cutter, ']', more, error);
  if (cutter->layout == LAYOUT_SEQUENCE)
    TRY(peek(cutter, &next, error));
  *more = next != END_OF_TEXT;
  return OK;
}

Status json_cutter_next(JsonCutter *cutter, size_t size, Buffer *block, JsonPlace *place,
                        Error *error) {
  block->size = 0;
  if (cutter->layout != LAYOUT_LINES)
    drop_behind(cutter);
  *place = cutter->place;
  if (cutter->ended || cutter->layout == LAYOUT_LINES)
    return cutter->ended ? OK : cut_lines(cutter, size, block, error);
  bool more = true;
  cutter->keeps = true;
  while (more && cutter->at < size)
    TRY(pass_record(cutter, &more, error));
  cutter->keeps = false;
  TRY(buffer_append_slice(block, behind(cutter)));
  return more ? OK : finish(cutter, error);
}
