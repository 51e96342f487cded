/* Each separator that occurs is tried, with the quoting that suits it best. A reading scores by how
 * many rows fit its header, less a little for other separators that it leaves in the cells. */
#include "formats/csv/detect.h"

#include "values/text.h"

typedef struct Separator {
  char text[2 + PADDING];
  double oddness; /* how unlikely it is inside an unquoted cell */
} Separator;

enum { COMMA, SEMICOLON, TAB, BAR, COLONS, SEPARATORS };

/* A tie goes to the earlier. */
static const Separator separators[SEPARATORS] = {
    {",", 0.10}, {";", 0.15}, {"\t", 0.20}, {"|", 0.05}, {"::", 0.12}};
static const char space[1 + PADDING] = " ";

static const double PROSE_ODDNESS = 0.02, INCH_MARK_ODDNESS = 0.08;

/* What splitting the sample by one syntax gave. */
typedef struct Reading {
  Syntax syntax;
  uint32_t header, width;
  uint32_t flawed_rows, quoting_rows;
  double fit;
} Reading;

typedef struct Detector {
  Sample *sample;
  Unknowns unknown;
  Syntax held; /* what the sample is split by at present */
} Detector;

static bool contains(Slice text, const char *part) {
  return slice_find(text, slice_of(part)) != NOT_FOUND;
}

bool holds_usual_separator(Slice text) {
  for (size_t i = 0; i < SEPARATORS; i++)
    if (contains(text, separators[i].text))
      return true;
  return false;
}

static Status try_syntax(Detector *detector, Syntax syntax, Reading *reading) {
  Sample *sample = detector->sample;
  *reading = (Reading){.syntax = detector->held = syntax};
  TRY(sample_split(sample, &syntax));
  if (sample->count == 0)
    return OK;
  reading->header = detector->unknown.titles ? sample_find_header(sample) : 0;
  reading->width = sample->rows[reading->header].width;
  reading->fit = sample_fit(sample, reading->header);
  for (uint32_t row = 0; row < sample->count; row++) {
    reading->flawed_rows += sample->rows[row].flawed;
    reading->quoting_rows += sample->rows[row].quoted > 0;
  }
  return OK;
}

/* --- Quotes and escapes --- */

static bool has_cell_in_apostrophes(const Sample *sample) {
  if (!contains(sample->text, "'"))
    return false;
  for (const SampleRow *row = sample->rows; row < sample->rows + sample->count; row++) {
    for (const Piece *cell = row->cells; cell < row->cells + row->width; cell++) {
      Slice text = without_padding(cell->text);
      if (!cell->quoted && text.size > 0 && text.bytes[0] == '\'')
        return true;
    }
  }
  return false;
}

/* Apostrophes stay text unless they explain the rows' widths, or are used from the header on. */
static Status try_apostrophes(Detector *detector, Reading *best) {
  const Sample *sample = detector->sample;
  Reading other = *best;
  other.syntax.quote = '\'';
  TRY(try_syntax(detector, other.syntax, &other));
  bool is_habit = other.width > 1 && sample->rows[other.header].quoted > 0 &&
                  (other.flawed_rows == 0 || 2 * other.quoting_rows > sample->count);
  if (other.quoting_rows > best->quoting_rows &&
      (other.fit > best->fit || (is_habit && other.fit > best->fit - 0.1)))
    *best = other;
  return OK;
}

static Status try_backslashes(Detector *detector, Reading *best) {
  const char escaped_quote[] = {'\\', best->syntax.quote, '\0'};
  if (!contains(detector->sample->text, escaped_quote))
    return OK;
  Reading other = *best;
  other.syntax.escape = '\\';
  TRY(try_syntax(detector, other.syntax, &other));
  if (2 * other.flawed_rows < best->flawed_rows && other.fit >= best->fit)
    *best = other;
  return OK;
}

/* Many programs write tabs with no quoting, and their cells may begin with a quote. */
static Status try_no_quotes(Detector *detector, Reading *best) {
  Reading other = *best;
  other.syntax.quote = NO_MARK;
  TRY(try_syntax(detector, other.syntax, &other));
  if (other.fit == 1 && best->quoting_rows <= 2 * best->flawed_rows)
    *best = other;
  return OK;
}

static bool is_held(const Detector *detector, const Syntax *syntax) {
  const Syntax *held = &detector->held;
  return held->separator.bytes == syntax->separator.bytes && held->quote == syntax->quote &&
         held->escape == syntax->escape && held->padded == syntax->padded;
}

static Status hold(Detector *detector, Reading *reading) {
  return is_held(detector, &reading->syntax) ? OK : try_syntax(detector, reading->syntax, reading);
}

/* Leaves the sample split by the result. */
static Status try_separator(Detector *detector, Syntax syntax, Slice separator, Reading *best) {
  Unknowns unknown = detector->unknown;
  syntax.separator = separator;
  TRY(try_syntax(detector, syntax, best));
  if (unknown.quote && has_cell_in_apostrophes(detector->sample))
    TRY(try_apostrophes(detector, best));
  if (unknown.escape && best->flawed_rows > 0)
    TRY(try_backslashes(detector, best));
  if (unknown.quote && best->flawed_rows > 0 && separator.bytes[0] == '\t')
    TRY(try_no_quotes(detector, best));
  return hold(detector, best);
}

/* --- Separators --- */

/* Whether each comma is followed by a space or stands between digits. */
static bool has_only_prose_commas(Slice text) {
  const char *bytes = text.bytes;
  for (size_t i = 0; i < text.size; i++)
    if (bytes[i] == ',' &&
        !(i > 0 && i + 1 < text.size &&
          (bytes[i + 1] == ' ' || (is_digit(bytes[i - 1]) && is_digit(bytes[i + 1])))))
      return false;
  return true;
}

static double row_oddness(const SampleRow *row, const char *mark, double oddness) {
  double most = 0;
  bool may_have_it = contains(row->text, mark);
  for (const Piece *cell = row->cells; may_have_it && cell < row->cells + row->width; cell++) {
    if (cell->quoted || !contains(cell->text, mark))
      continue;
    if (*mark != ',' || !has_only_prose_commas(cell->text))
      return oddness;
    most = PROSE_ODDNESS;
  }
  return most;
}

/* A reading that takes line 1 as it stands beats one that must skip it. */
static double score(const Sample *sample, const Reading *reading) {
  double oddness = 0;
  for (uint32_t i = reading->header; i < sample->count; i++) {
    const SampleRow *row = &sample->rows[i];
    oddness += row_oddness(row, "\"", INCH_MARK_ODDNESS) + (row->flawed ? INCH_MARK_ODDNESS : 0);
    for (const Separator *other = separators; other < separators + SEPARATORS; other++)
      if (other->text != reading->syntax.separator.bytes)
        oddness += row_oddness(row, other->text, other->oddness);
  }
  double standing = reading->header > 0 ? -0.1 : reading->fit == 1 ? 0.05 : 0;
  return reading->fit + standing - oddness / (sample->count - reading->header);
}

static bool has_figure_column(const Sample *sample) {
  const SampleRow *last = &sample->rows[sample->count - 1];
  bool is_date_and_time = last->width == 2 && contains(last->text, ":");
  return !is_date_and_time && sample_row_has_figure(sample, sample->count - 1);
}

/* Most text has spaces, so they separate only what is plainly a table. */
static bool is_spaced_table(const Sample *sample, const Reading *reading) {
  if (reading->width < 2 || sample->count < 2)
    return false;
  if (sample->rows[0].quoted > 0 && 2 * reading->quoting_rows > sample->count)
    return true;
  for (uint32_t row = 0; row < sample->count; row++)
    if (sample->rows[row].used > reading->width)
      return false;
  return reading->fit > 0.95 &&
         (has_figure_column(sample) || (reading->width > 2 && sample->count > 2));
}

/* Columns may be aligned by runs of spaces. */
static Status try_spaces(Detector *detector, Syntax syntax, Reading *best) {
  Detector untitled = *detector;
  untitled.unknown.titles = false;
  Reading reading;
  Slice header = {detector->sample->text.bytes, line_size(detector->sample->text)};
  bool may_align = detector->unknown.padding && contains(detector->sample->text, "  ");
  for (int aligned = may_align && contains(header, "  "); aligned <= may_align; aligned++) {
    syntax.padded |= aligned;
    TRY(try_separator(&untitled, syntax, slice_of(space), &reading));
    detector->held = untitled.held;
    if (is_spaced_table(detector->sample, &reading)) {
      *best = reading;
      break;
    }
  }
  return OK;
}

/* A lone column of `4,75` or `Diaz, Ana` comes from where semicolons separate. */
static bool is_column_with_commas(const Sample *sample) {
  uint32_t with_commas = 0;
  for (const SampleRow *row = sample->rows; row < sample->rows + sample->count; row++) {
    if (row->quoted > 0 || !has_only_prose_commas(row->text))
      return false;
    with_commas += row->width > 1;
  }
  return with_commas > 1 && 2 * with_commas >= sample->count && !is_figure(sample->rows[0].text) &&
         !contains(sample->text, ";");
}

/* No usual separator splits the header. */
static Status settle_for_less(Detector *detector, Syntax syntax, Reading *best) {
  TRY(try_separator(detector, syntax, syntax.separator, best));
  bool has_commas = is_column_with_commas(detector->sample);
  bool is_one_quoted_column =
      2 * best->quoting_rows > detector->sample->count && best->flawed_rows == 0;
  if (!is_one_quoted_column && contains(detector->sample->text, " "))
    TRY(try_spaces(detector, syntax, best));
  if (has_commas && best->width < 2)
    return try_separator(detector, syntax, slice_of(separators[SEMICOLON].text), best);
  return OK;
}

static Status find_separator(Detector *detector, Syntax syntax, Reading *best) {
  bool occurs[SEPARATORS];
  unsigned rivals = 0;
  for (size_t i = 0; i < SEPARATORS; i++) {
    occurs[i] = contains(detector->sample->text, separators[i].text) &&
                separators[i].text[0] != syntax.quote;
    rivals += occurs[i];
  }
  double best_score = 0;
  *best = (Reading){0};
  for (size_t i = 0; i < SEPARATORS; i++) {
    Reading reading = {0};
    if (occurs[i])
      TRY(try_separator(detector, syntax, slice_of(separators[i].text), &reading));
    if (reading.width < 2)
      continue;
    double points = rivals > 1 ? score(detector->sample, &reading) : 0;
    if (best->width == 0 || points > best_score) {
      *best = reading;
      best_score = points;
    }
  }
  return best->width > 0 ? hold(detector, best) : settle_for_less(detector, syntax, best);
}

/* Quoted names lose their padding when they are split, so it is sought in the text. */
static bool is_padded(const SampleRow *header, const Syntax *syntax) {
  Slice separator = syntax->separator;
  if (separator.bytes[0] == ' ')
    return separator.size == 1 && header->filled < header->used && contains(header->text, "  ");
  const char padded_quote[] = {separator.bytes[separator.size - 1], ' ', syntax->quote, '\0'};
  bool quotes_later_names = header->quoted > header->cells[0].quoted;
  return sample_row_is_padded(header) &&
         (!quotes_later_names || contains(header->text, padded_quote));
}

Status detect_syntax(Sample *sample, Unknowns unknown, Syntax *syntax, uint32_t *header) {
  Detector detector = {.sample = sample, .unknown = unknown};
  Reading best;
  TRY(unknown.separator ? find_separator(&detector, *syntax, &best)
                        : try_separator(&detector, *syntax, syntax->separator, &best));
  TRY(hold(&detector, &best));
  if (unknown.padding && sample->count > 0 && is_padded(&sample->rows[best.header], &best.syntax))
    best.syntax.padded = true;
  TRY(hold(&detector, &best));
  *syntax = best.syntax;
  *header = best.header;
  return OK;
}
