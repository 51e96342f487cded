/* Turns the text of JSON records into cells. simdjson reads any record, and teaches this parser its
 * shape: the exact text around its values. Most records that follow have that same text, which is
 * compared and not parsed, so that only their values are scanned. For one thread at a time. */
#ifndef LIMPA_FORMATS_JSON_RECORD_H
#define LIMPA_FORMATS_JSON_RECORD_H

#include "table/schema.h"
#include "values/json.h"

enum { KEPT_SHAPES = 4, PROBLEM_SIZE = 256 };

/* Sparse records can make far more cells than they have bytes, so a batch holds only so many. */
enum { MOST_CELLS = 64 << 10 };

typedef struct Shape {
  Buffer columns; /* a uint32_t for each value */
  Buffer gaps;    /* what precedes each value, and follows the last; none if it is not to match */
  Buffer text;    /* of the gaps */
} Shape;

/* The last record that was read. */
typedef struct Record {
  const Cell *cells;
  const uint32_t *columns; /* of each cell; all different */
  size_t count;
} Record;

typedef struct RecordParser {
  Schema names; /* every key so far, in order of first appearance */
  Record record;
  char problem[PROBLEM_SIZE]; /* after ERR_DATA */
  size_t problem_offset;

  bool flatten;
  JsonParser *json;
  Arena arena;
  Buffer cells;
  Buffer last_uses; /* for each column, the number of the last record that had it */
  uint64_t records;
  Shape shapes[KEPT_SHAPES];
  unsigned current, oldest;
} RecordParser;

/* `known` are the names to start with. A zeroed parser may be freed. */
Status record_parser_init(RecordParser *parser, Memory *memory, const Schema *known, bool flatten);
void record_parser_free(RecordParser *parser);

/* Reads the record that starts `text` and gives its size, if it has a known shape; else gives 0.
 * The text is valid UTF-8, padded, and followed by a NUL. */
size_t record_match(RecordParser *parser, Slice text, Arena *scratch);

/* Reads any one record. ERR_USAGE means that there are more than MAX_COLUMNS keys. */
Status record_parse(RecordParser *parser, Slice text, Arena *scratch);

/* Makes a record of one cell. */
Status record_of_cell(RecordParser *parser, const char *name, Cell cell);

/* A value as a cell; a nested one is made compact. */
Status json_cell(const JsonValue *value, Arena *scratch, Cell *cell);

/* Turns a NUL-terminated name into `parent.name`. */
Status json_join_names(Slice parent, Slice *name, Arena *scratch);

#endif
