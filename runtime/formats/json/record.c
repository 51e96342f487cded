#include "formats/json/record.h"

#include <stdio.h>

#include "values/json_text.h"

typedef struct Gap {
  Bytes16 head;    /* its first bytes */
  uint32_t unused; /* a bit for each byte of `head` past its end, and for 16 more */
  uint32_t size;
  size_t offset; /* in the shape's text */
} Gap;

Status record_parser_init(RecordParser *parser, Memory *memory, const Schema *known, bool flatten) {
  Buffer empty = buffer_make(memory);
  *parser = (RecordParser){.names = schema_borrow(known),
                           .flatten = flatten,
                           .json = json_parser_new(memory),
                           .arena = arena_make(memory),
                           .cells = empty,
                           .last_uses = empty};
  for (size_t i = 0; i < KEPT_SHAPES; i++)
    parser->shapes[i] = (Shape){empty, empty, empty};
  return parser->json ? OK : ERR_MEMORY;
}

void record_parser_free(RecordParser *parser) {
  json_parser_free(parser->json);
  arena_free(&parser->arena);
  buffer_free(&parser->cells);
  buffer_free(&parser->last_uses);
  for (Shape *shape = parser->shapes; shape < parser->shapes + KEPT_SHAPES; shape++) {
    buffer_free(&shape->columns);
    buffer_free(&shape->gaps);
    buffer_free(&shape->text);
  }
}

static void set_record(RecordParser *parser, const Shape *shape) {
  parser->record =
      (Record){BUFFER_ITEMS(&parser->cells, Cell), BUFFER_ITEMS(&shape->columns, uint32_t),
               BUFFER_COUNT(&shape->columns, uint32_t)};
}

/* --- Records of a known shape. Each scan gives the end of what it read, or NULL. --- */

static inline const char *next_special(const char *at) {
  unsigned special = 0;
  while (!(special = json_special_bits(at)))
    at += 16;
  return at + (unsigned)__builtin_ctz(special);
}

static const char *scan_escaped(RecordParser *parser, const char *start, Arena *scratch,
                                Cell *cell) {
  const char *end = next_special(start);
  while (*end == '\\' && end[1] != '\0')
    end = next_special(end + 2);
  Slice text = {start, (size_t)(end - start)};
  if (*end != '"' || json_unescape(parser->json, text, scratch, &text) != OK)
    return NULL;
  *cell = cell_make(text, CELL_STRING);
  return end + 1;
}

static inline const char *scan_word(const char *at, const char *word, uint32_t size, Cell *cell) {
  *cell = *word == 'n' ? NULL_CELL : (Cell){at, size, CELL_BOOLEAN};
  return memcmp(at, word, size) == 0 ? at + size : NULL;
}

static inline const char *scan_value(RecordParser *parser, const char *at, Arena *scratch,
                                     Cell *cell) {
  if (*at == '"') {
    const char *end = next_special(at + 1);
    *cell = (Cell){at + 1, (uint32_t)(end - at - 1), CELL_STRING};
    return *end == '"' ? end + 1 : scan_escaped(parser, at + 1, scratch, cell);
  }
  if (*at == 'n')
    return scan_word(at, "null", 4, cell);
  if (*at >= 'f')
    return *at == 't' ? scan_word(at, "true", 4, cell) : scan_word(at, "false", 5, cell);
  const char *end = json_number_end(at);
  if (end)
    *cell = (Cell){at, (uint32_t)(end - at), CELL_NUMBER};
  return end;
}

static inline bool has_gap(const char *at, const char *end, const Shape *shape, const Gap *gap) {
  if ((truth_bits(load16(at) == gap->head) | gap->unused) != UINT32_MAX)
    return false;
  return gap->size <= sizeof gap->head ||
         (gap->size <= (size_t)(end - at) &&
          memcmp(at, shape->text.bytes + gap->offset, gap->size) == 0);
}

static size_t match_shape(RecordParser *parser, const Shape *shape, Slice text, Arena *scratch) {
  size_t gap_count = BUFFER_COUNT(&shape->gaps, Gap);
  if (gap_count == 0)
    return 0;
  const Gap *gap = BUFFER_ITEMS(&shape->gaps, Gap), *last = gap + gap_count - 1;
  const char *at = text.bytes, *end = at + text.size;
  for (Cell *cell = BUFFER_ITEMS(&parser->cells, Cell); at && has_gap(at, end, shape, gap); gap++) {
    at += gap->size;
    if (gap == last)
      return (size_t)(at - text.bytes);
    at = scan_value(parser, at, scratch, cell++);
  }
  return 0;
}

size_t record_match(RecordParser *parser, Slice text, Arena *scratch) {
  for (size_t tries = 0; tries < KEPT_SHAPES; tries++) {
    const Shape *shape = &parser->shapes[parser->current];
    size_t size = match_shape(parser, shape, text, scratch);
    if (size > 0) {
      set_record(parser, shape);
      return size;
    }
    parser->current = (parser->current + 1) % KEPT_SHAPES;
  }
  return 0;
}

/* --- Any record --- */

Status json_cell(const JsonValue *value, Arena *scratch, Cell *cell) {
  static const CellType types[] = {
      [JSON_NULL] = CELL_NULL,     [JSON_BOOLEAN] = CELL_BOOLEAN, [JSON_NUMBER] = CELL_NUMBER,
      [JSON_STRING] = CELL_STRING, [JSON_ARRAY] = CELL_NESTED,    [JSON_OBJECT] = CELL_NESTED};
  Slice text;
  TRY(json_compact(value, scratch, &text));
  *cell = value->type == JSON_NULL ? NULL_CELL : cell_make(text, types[value->type]);
  return OK;
}

static Status refuse_key(RecordParser *parser, Slice name, const char *fault) {
  (void)snprintf(parser->problem, PROBLEM_SIZE, "the key \"%s\" %s", text_excerpt(name).text,
                 fault);
  return ERR_DATA;
}

static Status find_column(RecordParser *parser, Slice name, uint32_t *column) {
  if (strlen(name.bytes) < name.size)
    return refuse_key(parser, name, "has a NUL, which no column's name can");
  *column = schema_find(&parser->names, name.bytes);
  if (*column != NO_COLUMN)
    return OK;
  *column = parser->names.count;
  if (*column >= MAX_COLUMNS)
    return ERR_USAGE;
  Field field = {.name = arena_copy(&parser->arena, name)};
  return field.name ? schema_add(&parser->names, &parser->arena, field) : ERR_MEMORY;
}

/* The record is made in the oldest shape's place, which is kept only if it can be matched. */
static Shape *begin_record(RecordParser *parser) {
  Shape *shape = &parser->shapes[parser->oldest];
  parser->records++;
  parser->cells.size = shape->columns.size = shape->gaps.size = shape->text.size = 0;
  return shape;
}

static Status add_cell(RecordParser *parser, Slice name, Cell cell) {
  uint32_t column = 0;
  TRY(find_column(parser, name, &column));
  TRY(buffer_extend(&parser->last_uses, (column + 1) * sizeof(uint64_t)));
  uint64_t *last_use = BUFFER_ITEMS(&parser->last_uses, uint64_t) + column;
  if (*last_use == parser->records)
    return refuse_key(parser, name, "appears twice in one record");
  *last_use = parser->records;
  TRY(buffer_append(&parser->shapes[parser->oldest].columns, &column, sizeof column));
  return buffer_append(&parser->cells, &cell, sizeof cell);
}

Status json_join_names(Slice parent, Slice *name, Arena *scratch) {
  size_t size = parent.size + 1 + name->size;
  char *joined = arena_alloc(scratch, size + 1, 1);
  if (!joined)
    return ERR_MEMORY;
  memcpy(joined, parent.bytes, parent.size);
  joined[parent.size] = '.';
  memcpy(joined + parent.size + 1, name->bytes, name->size + 1);
  *name = (Slice){joined, size};
  return OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_JSON_DEPTH. */
static Status add_members(RecordParser *parser, const JsonValue *object, const Slice *parent,
                          Arena *scratch) {
  for (const JsonValue *member = object->first; member; member = member->next) {
    Slice name = member->key;
    Cell cell;
    if (parent)
      TRY(json_join_names(*parent, &name, scratch));
    if (member->type == JSON_OBJECT && member->first) {
      TRY(add_members(parser, member, &name, scratch));
    } else {
      TRY(json_cell(member, scratch, &cell));
      TRY(add_cell(parser, name, cell));
    }
  }
  return OK;
}

static Status add_gap(Shape *shape, const char *start, const char *end) {
  size_t size = (size_t)(end - start);
  Gap gap = {load16(start), UINT32_MAX << min_size(size, sizeof gap.head), (uint32_t)size,
             shape->text.size};
  TRY(buffer_append(&shape->text, start, size));
  return buffer_append(&shape->gaps, &gap, sizeof gap);
}

static Status learn_shape(RecordParser *parser, Shape *shape, const JsonValue *record) {
  for (const JsonValue *member = record->first; member; member = member->next)
    if (member->type >= JSON_ARRAY)
      return OK;
  const char *at = record->source.bytes;
  for (const JsonValue *member = record->first; member; member = member->next) {
    TRY(add_gap(shape, at, member->source.bytes));
    at = member->source.bytes + member->source.size;
  }
  parser->current = parser->oldest;
  parser->oldest = (parser->oldest + 1) % KEPT_SHAPES;
  return add_gap(shape, at, record->source.bytes + record->source.size);
}

static Status parse_object(RecordParser *parser, Slice text, Arena *scratch, JsonValue **record) {
  const char *problem = "a record must be an object, such as {\"id\": 1}";
  parser->problem_offset = 0;
  if (*text.bytes == '{') {
    Status status =
        json_parse(parser->json, text, parser->flatten ? MAX_JSON_DEPTH : 1, scratch, record);
    if (status != ERR_DATA)
      return status;
    problem = json_problem(parser->json, &parser->problem_offset);
  }
  (void)snprintf(parser->problem, PROBLEM_SIZE, "%s", problem);
  return ERR_DATA;
}

Status record_parse(RecordParser *parser, Slice text, Arena *scratch) {
  JsonValue *record = NULL;
  TRY(parse_object(parser, text, scratch, &record));
  Shape *shape = begin_record(parser);
  TRY(add_members(parser, record, NULL, scratch));
  set_record(parser, shape);
  return learn_shape(parser, shape, record);
}

Status record_of_cell(RecordParser *parser, const char *name, Cell cell) {
  const Shape *shape = begin_record(parser);
  TRY(add_cell(parser, slice_of(name), cell));
  set_record(parser, shape);
  return OK;
}
