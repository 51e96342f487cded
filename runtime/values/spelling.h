/* How one column writes its values: its kind, its decimal mark, its dates, and what stands for
 * missing. Cells are read and written through it. Every `cell` here must be padded. */
#ifndef LIMPA_VALUES_SPELLING_H
#define LIMPA_VALUES_SPELLING_H

#include "values/date.h"
#include "values/number.h"
#include "values/text.h"

typedef enum Kind {
  KIND_UNKNOWN, /* the column has no values */
  KIND_TEXT,
  KIND_NUMBER,
  KIND_DATE,
  KIND_TIMESTAMP,
  KIND_BOOLEAN
} Kind;

/* "text", "number", "date", "timestamp" or "boolean". An unknown kind is called text. */
const char *kind_name(Kind kind);

/* The kind that has this name, or KIND_UNKNOWN. */
Kind kind_named(const char *name);

static inline bool kind_is_moment(Kind kind) {
  return kind == KIND_DATE || kind == KIND_TIMESTAMP;
}

enum { EXAMPLE_SIZE = 20, LAYOUT_SIZE = 24 };

/* Why a mark or an order is not settled: by no example if it is, by one that could be read either
 * way, or by two that contradict each other. */
typedef struct Doubt {
  char examples[2][EXAMPLE_SIZE];
  /* Where the later example is. A survey gives its own name for the row; the engine makes that a
   * line, or whatever `unit` the source counts. */
  uint64_t row;
  const char *source, *unit;
  bool is_between_inputs; /* of a union or the like; then the examples are not shown */
} Doubt;

static inline bool is_in_doubt(const Doubt *doubt) {
  return doubt->examples[0][0] != '\0';
}

static inline bool is_contradicted(const Doubt *doubt) {
  return doubt->examples[1][0] != '\0';
}

/* Plain data, to be copied. A zeroed one means that nothing is known. */
typedef struct Spelling {
  Kind kind;
  DecimalMark mark;
  DayOrder order;
  bool mark_is_inferred;    /* from the values; otherwise it was declared, or Limpa wrote them */
  bool order_is_inferred;   /* likewise */
  bool file_uses_commas;    /* a reader's hint to the survey: other columns have decimal commas */
  bool file_may_use_commas; /* another: commas do not separate the fields */
  bool has_leading_zeros;   /* the survey saw a number such as `02134` */
  DateFormat format;        /* if one was declared */
  /* What stands for missing, besides blanks, whatever the kind. The caller keeps them alive. NULL
   * means `NA`, `null` and their like, in any kind but text; for none, give a count of 0. */
  const Slice *markers;
  size_t marker_count;
  char layout[LAYOUT_SIZE]; /* how the dates were seen to be written: a pattern, ended by a NUL */
  Doubt mark_doubt, order_doubt;
} Spelling;

/* The spelling of a column that Limpa computes: decimal points and ISO dates. */
static inline Spelling spelling_of_kind(Kind kind) {
  return (Spelling){.kind = kind, .mark = MARK_POINT};
}

/* Missing values */

/* `NA`, `N/A`, `#N/A`, `NaN`, `null`, `None`, `\N` and `-`. */
enum { USUAL_MARKER_COUNT = 8 };
extern const Slice USUAL_MARKERS[USUAL_MARKER_COUNT];

/* Whether a trimmed text is one of them. */
bool is_usual_marker(Slice text);

bool spelling_is_missing_slowly(const Spelling *spelling, Slice cell);

static inline bool spelling_is_missing(const Spelling *spelling, Slice cell) {
  if (cell.size == 0)
    return true;
  if (spelling->markers)
    return spelling_is_missing_slowly(spelling, cell);
  /* No usual marker ends in a digit, or is long with no space at either end. */
  char last = cell.bytes[cell.size - 1];
  if (spelling->kind != KIND_TEXT && is_digit(last))
    return false;
  bool may_be_marker = spelling->kind != KIND_TEXT && (cell.size <= 4 || !is_visible_ascii(last));
  return (may_be_marker || may_start_space(cell.bytes[0])) &&
         spelling_is_missing_slowly(spelling, cell);
}

/* Reading. Ask first whether the cell is missing: a marker such as `-999` reads as a number. */

/* These fail if the column's values left the mark, or the order of day and month, unsettled. Call
 * one before using a column as numbers or as dates. */
Status spelling_check_numbers(const Spelling *spelling, const char *column, Error *error);
Status spelling_check_dates(const Spelling *spelling, const char *column, Error *error);

/* Whichever of the two suits the kind that the column is used as, if either does. */
static inline Status spelling_check(const Spelling *spelling, Kind use, const char *column,
                                    Error *error) {
  if (use == KIND_NUMBER)
    return spelling_check_numbers(spelling, column, error);
  return kind_is_moment(use) ? spelling_check_dates(spelling, column, error) : OK;
}

static inline bool spelling_read_moment(const Spelling *spelling, Slice cell, Moment *moment) {
  return moment_parse(cell, spelling->format, spelling->order, moment);
}

/* true, yes, y, t, on and 1, or their opposites, in any letter case. */
bool spelling_read_boolean(const Spelling *spelling, Slice cell, bool *truth);

/* For a cell that could not be read: NULL if it is an ordinary stray. If it would be read under
 * another mark or order, the cause and the remedy, to follow the quoted cell in a message. That
 * must stop the run, whatever onError says, for the cells before it may have been misread. */
const char *spelling_number_conflict(const Spelling *spelling, Slice cell);
const char *spelling_moment_conflict(const Spelling *spelling, Slice cell);

static inline const char *spelling_conflict(const Spelling *spelling, Kind use, Slice cell) {
  if (use == KIND_NUMBER)
    return spelling_number_conflict(spelling, cell);
  return kind_is_moment(use) ? spelling_moment_conflict(spelling, cell) : NULL;
}

/* spelling_number_conflict for a caller that has its own way to read the cell under each mark. */
const char *mark_conflict(const Spelling *spelling, bool reads_with_point, bool reads_with_comma);

/* Writing, as the column spells. `to` has NUMBER_TEXT_SIZE or MOMENT_TEXT_SIZE bytes. */

size_t spelling_write_number(const Spelling *spelling, Number number, char *to);
size_t spelling_write_moment(const Spelling *spelling, Moment moment, char *to);

/* Whether the user named them: a survey gives the usual ones to a column that has nothing else. */
static inline bool spelling_has_own_markers(const Spelling *spelling) {
  return spelling->markers && spelling->markers != USUAL_MARKERS;
}

#endif
