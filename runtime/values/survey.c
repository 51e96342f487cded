/* Counts what a column's values look like, and weighs the evidence for its mark and its order. */
#include "values/survey.h"

#include "values/amount.h"
#include "values/date_code.h"

void survey_init(Survey *survey, const Spelling *given) {
  *survey = (Survey){0};
  if (!given)
    return;
  Spelling *spelling = &survey->spelling;
  *spelling = *given;
  spelling->mark = given->mark_is_inferred ? MARK_UNKNOWN : given->mark;
  spelling->order = given->order_is_inferred ? ORDER_UNKNOWN : given->order;
  spelling->mark_is_inferred = spelling->order_is_inferred = false;
  spelling->mark_doubt = spelling->order_doubt = (Doubt){0};
}

static void keep_example(char example[EXAMPLE_SIZE], Slice text) {
  size_t size = min_size(text.size, EXAMPLE_SIZE - 1);
  while (size < text.size && size > 1 && is_continuation(text.bytes[size]))
    size--;
  memcpy(example, text.bytes, size);
}

static bool shows(const Evidence *evidence, int way) {
  return evidence->only[way][0] != '\0';
}

static bool is_open(const Evidence *evidence) {
  return !shows(evidence, 0) && !shows(evidence, 1);
}

static void weigh(Evidence *evidence, uint64_t row, Slice text, bool first_way, bool second_way) {
  char *example = first_way && second_way ? evidence->either : evidence->only[second_way];
  if ((!first_way && !second_way) || example[0] != '\0')
    return;
  keep_example(example, text);
  if (example != evidence->either || is_open(evidence))
    evidence->row = row;
}

/* Gives 0 or 1 for the way that is settled, else -1. */
static int settle(const Evidence *evidence, Doubt *doubt) {
  if (shows(evidence, 0) != shows(evidence, 1))
    return shows(evidence, 1);
  doubt->row = evidence->row;
  if (shows(evidence, 0))
    memcpy(doubt->examples, evidence->only, sizeof doubt->examples);
  else
    memcpy(doubt->examples[0], evidence->either, EXAMPLE_SIZE);
  return -1;
}

/* Numbers */

static void weigh_mark(Survey *survey, Slice text, bool with_point, bool with_comma) {
  bool has_comma = memchr(text.bytes, ',', text.size),
       has_point = memchr(text.bytes, '.', text.size);
  survey->saw_point_or_group |= with_point && with_comma && (has_point || has_comma);
  if (has_comma || (has_point && with_point != with_comma))
    weigh(&survey->marks, survey->row, text, with_point, with_comma);
}

/* A stray with a unit has no say in a column of plain numbers, unless it is to be converted. */
static void weigh_amount(Survey *survey, Slice text) {
  Amount amount;
  if (survey->wants_numbers || survey->numbers * 2 <= survey->values)
    weigh_mark(survey, text, amount_parse(text, MARK_POINT, &amount),
               amount_parse(text, MARK_COMMA, &amount));
}

static bool has_leading_zero(Slice number) {
  number = slice_after(number, number.bytes[0] == '-' || number.bytes[0] == '+');
  return number.size > 1 && number.bytes[0] == '0' && is_digit(number.bytes[1]);
}

static bool see_number(Survey *survey, Slice text) {
  Number number;
  Digits digits;
  if (survey->spelling.mark != MARK_UNKNOWN)
    return number_parse_short(text, survey->spelling.mark, &number) ||
           digits_parse(text, survey->spelling.mark, &digits);
  if (number_parse_short(text, MARK_POINT, &number) &&
      (number.scale == 0 || shows(&survey->marks, 0)))
    return true;
  bool with_point = digits_parse(text, MARK_POINT, &digits);
  if (!memchr(text.bytes, ',', text.size) &&
      (shows(&survey->marks, 0) || !memchr(text.bytes, '.', text.size)))
    return with_point;
  bool with_comma = digits_parse(text, MARK_COMMA, &digits);
  if (with_point || with_comma)
    weigh_mark(survey, text, with_point, with_comma);
  else
    weigh_amount(survey, text);
  return with_point || with_comma;
}

/* Dates */

/* Of the dates seen, the one that tells most gives the layout: one with a time, and one whose day
 * or month is small enough to show whether it is padded. */
static void keep_layout(Survey *survey, const Layout *layout, Moment moment) {
  Civil civil = civil_from_seconds(moment.seconds);
  uint8_t merit = (uint8_t)(1 + (civil.day < 10 ? 2 : civil.month < 10) + 3 * moment.has_time);
  if (merit <= survey->layout_merit || layout->size >= LAYOUT_SIZE)
    return;
  survey->layout_merit = merit;
  survey->layout_has_order = layout->has_order;
  memset(survey->spelling.layout, 0, LAYOUT_SIZE);
  memcpy(survey->spelling.layout, layout->code, layout->size);
}

static bool see_moment(Survey *survey, Slice text, Moment *moment) {
  const Spelling *spelling = &survey->spelling;
  if (date_format_has_pattern(spelling->format))
    return spelling_read_moment(spelling, text, moment);
  Layout layout = {0};
  bool is_declared = spelling->order != ORDER_UNKNOWN;
  bool is_read = moment_parse_layout(
      text, spelling->format, is_declared ? spelling->order : ORDER_DAY_FIRST, moment, &layout);
  Moment other;
  if (layout.has_order && !is_declared) {
    bool month_first = moment_parse(text, spelling->format, ORDER_MONTH_FIRST, &other);
    if (!is_read || !month_first || moment_compare(*moment, other) != 0)
      weigh(&survey->orders, survey->row, text, is_read, month_first);
    if (!is_read && month_first)
      *moment = other;
    is_read |= month_first;
  }
  if (is_read)
    keep_layout(survey, &layout, *moment);
  return is_read;
}

/* A day and a month are padded alike. The layout was noted with the day first. */
static void finish_layout(char *layout, bool swaps) {
  bool is_short = strchr(layout, DATE_DAY_SHORT) || strchr(layout, DATE_MONTH_SHORT);
  for (; *layout; layout++) {
    bool is_day = *layout == DATE_DAY || *layout == DATE_DAY_SHORT;
    if (is_day || *layout == DATE_MONTH || *layout == DATE_MONTH_SHORT)
      *layout = (char)((is_day != swaps ? DATE_DAY : DATE_MONTH) + is_short);
  }
}

/* Kinds */

static Kind kind_of(const Survey *survey) {
  if (survey->spelling.kind != KIND_UNKNOWN || survey->values == 0)
    return survey->spelling.kind;
  int half = survey->values / 2;
  if (survey->numbers > half)
    return KIND_NUMBER;
  if (survey->moments > half)
    return survey->saw_time ? KIND_TIMESTAMP : KIND_DATE;
  return survey->booleans > half ? KIND_BOOLEAN : KIND_TEXT;
}

static Kind see_value(Survey *survey, Slice text) {
  if (text_find_digit(text) == text.size) {
    if (survey->wants_numbers) /* the digits may be full-width */
      see_number(survey, text);
    return text_is_word(text, "true") || text_is_word(text, "false") ? KIND_BOOLEAN : KIND_TEXT;
  }
  /* A declared pattern, such as DDMMYYYY, may well look like a number. */
  bool is_number = see_number(survey, text);
  Moment moment;
  if ((!is_number || date_format_has_pattern(survey->spelling.format)) &&
      see_moment(survey, text, &moment))
    return moment.has_time ? KIND_TIMESTAMP : KIND_DATE;
  return is_number ? KIND_NUMBER : KIND_TEXT;
}

static bool mark_needs_more(const Survey *survey, Kind kind) {
  const Spelling *spelling = &survey->spelling;
  if (spelling->mark != MARK_UNKNOWN || !is_open(&survey->marks))
    return false;
  return survey->wants_numbers ||
         (kind == KIND_NUMBER && !spelling->file_uses_commas &&
          (survey->marks.either[0] != '\0' || spelling->file_may_use_commas));
}

static bool order_needs_more(const Survey *survey, Kind kind) {
  const Spelling *spelling = &survey->spelling;
  if (spelling->order != ORDER_UNKNOWN || date_format_has_pattern(spelling->format) ||
      !is_open(&survey->orders))
    return false;
  return survey->wants_dates ||
         (kind_is_moment(kind) && (survey->orders.either[0] != '\0' || survey->layout_has_order));
}

static bool is_missing(Survey *survey, Slice cell, Slice text) {
  if (survey->spelling.markers)
    return spelling_is_missing(&survey->spelling, cell);
  bool is_marker = is_usual_marker(text);
  survey->saw_usual_marker |= is_marker;
  return is_marker || text.size == 0;
}

/* Bare digits and ISO dates settle nothing, and a long look ahead is mostly over such. */
static bool is_silent(Slice text) {
  size_t run = text_digit_run(text);
  return run == text.size || (run == 4 && text.bytes[run] == '-');
}

void survey_add(Survey *survey, Slice cell) {
  if (survey->is_done || (survey->values == SURVEY_VALUES && is_silent(cell)))
    return;
  Slice text = text_trim(cell);
  if (is_missing(survey, cell, text))
    return;
  Kind kind = see_value(survey, text);
  if (survey->values < SURVEY_VALUES) {
    survey->values++;
    survey->numbers += kind == KIND_NUMBER;
    survey->moments += kind_is_moment(kind);
    survey->booleans += kind == KIND_BOOLEAN;
    survey->spelling.has_leading_zeros |= kind == KIND_NUMBER && has_leading_zero(text);
    survey->saw_time |= kind == KIND_TIMESTAMP;
  }
  if (survey->values == SURVEY_VALUES) {
    kind = kind_of(survey);
    survey->is_done = !mark_needs_more(survey, kind) && !order_needs_more(survey, kind);
  }
}

bool survey_saw_decimal_commas(const Survey *survey) {
  return shows(&survey->marks, 1) && !shows(&survey->marks, 0);
}

static void settle_mark(const Survey *survey, Spelling *spelling) {
  bool follows_file = is_open(&survey->marks) && spelling->file_uses_commas;
  int way = follows_file ? 1 : settle(&survey->marks, &spelling->mark_doubt);
  spelling->mark_is_inferred = way >= 0;
  if (way >= 0)
    spelling->mark = way == 0 ? MARK_POINT : MARK_COMMA;
}

static void settle_order(const Survey *survey, Spelling *spelling) {
  int way = settle(&survey->orders, &spelling->order_doubt);
  spelling->order_is_inferred = way >= 0;
  if (way >= 0)
    spelling->order = way == 0 ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
}

Spelling survey_finish(const Survey *survey) {
  Spelling spelling = survey->spelling;
  spelling.kind = kind_of(survey);
  if (spelling.mark == MARK_UNKNOWN)
    settle_mark(survey, &spelling);
  if (spelling.order == ORDER_UNKNOWN)
    settle_order(survey, &spelling);
  if (survey->layout_merit > 0)
    finish_layout(spelling.layout, survey->layout_has_order && spelling.order == ORDER_MONTH_FIRST);
  if (spelling.kind == KIND_UNKNOWN && survey->saw_usual_marker) {
    spelling.markers = USUAL_MARKERS; /* a column of nothing but NA has no values */
    spelling.marker_count = USUAL_MARKER_COUNT;
  }
  return spelling;
}
