/* Works out a column's Spelling from its values. Call survey_init, then survey_add with each cell
 * in order until survey_is_done or the column ends, then survey_finish. It holds no memory. */
#ifndef LIMPA_VALUES_SURVEY_H
#define LIMPA_VALUES_SURVEY_H

#include "values/spelling.h"

enum { SURVEY_VALUES = 1000 }; /* so many decide the kind */

/* What has been seen of a choice between two readings: the first example of each sort. */
typedef struct Evidence {
  char only[2][EXAMPLE_SIZE]; /* can be read only the first way; only the second */
  char either[EXAMPLE_SIZE];  /* means something else each way */
  uint64_t row;               /* of the latest example that a Doubt would show */
} Evidence;

typedef struct Survey {
  Spelling spelling;
  uint64_t row; /* the caller's name for the row of the cell that it adds next */
  /* Set one after survey_init if the column will be used as numbers or as dates whatever its kind,
   * as toNumber and toDate do. The survey then looks as far as it takes to settle that. */
  bool wants_numbers, wants_dates;
  bool saw_usual_marker;   /* `NA` or its like is among the cells */
  bool saw_point_or_group; /* a value such as `1.234` means something else under each mark */
  bool saw_time;
  bool is_done;
  bool layout_has_order;
  uint8_t layout_merit;
  uint16_t values, numbers, moments, booleans;
  Evidence marks;  /* point, then comma */
  Evidence orders; /* day first, then month first */
} Survey;

/* What `given` declares (kind, mark, order, format, markers) stays. It may be NULL. */
void survey_init(Survey *survey, const Spelling *given);

/* `cell` must be padded. Cells that come after the survey is done are ignored, so the result does
 * not depend on the size of a batch. */
void survey_add(Survey *survey, Slice cell);

static inline bool survey_is_done(const Survey *survey) {
  return survey->is_done;
}

/* Whether the values so far show decimal commas, which tells a reader that its file uses them. It
 * may then set `spelling.file_uses_commas` in the file's other surveys, before they finish. */
bool survey_saw_decimal_commas(const Survey *survey);

Spelling survey_finish(const Survey *survey);

#endif
