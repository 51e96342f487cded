/* Dates against the C library's calendar, and worked examples. */
#include <time.h>

#include "values/date_code.h"
#include "values_check.h"

static void test_calendar(void) {
  for (int64_t seconds = -62135596800; seconds < 253402300800; seconds += 41 * 86400 + 3671) {
    time_t time = seconds;
    struct tm parts;
    gmtime_r(&time, &parts);
    char expected[80], text[MOMENT_TEXT_SIZE];
    (void)snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900,
                   parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    Moment moment = {.seconds = seconds, .has_time = true}, back;
    EXPECT(text_is(text, moment_print(moment, text), expected), expected);
    EXPECT(moment_parse_iso(slice_of(expected), &back) && back.seconds == seconds, expected);
    EXPECT((moment_weekday(moment) + 1) % 7 == parts.tm_wday, expected);
    Civil civil = civil_from_seconds(seconds);
    EXPECT(seconds_from_civil(civil) == seconds, expected);
    civil.day = days_in_month(civil.year, civil.month) + 1;
    EXPECT(civil_from_seconds(seconds_from_civil(civil)).day == 1, expected);
  }
}

static const char *const SPELLINGS[][2] = {
    {" 2021-03-04 ", "2021-03-04"},
    {"2021/3/4", "2021-03-04"},
    {"20210304", "2021-03-04"},
    {"2021-Mar-04", "2021-03-04"},
    {"2021年3月4日", "2021-03-04"},
    {"13/04/2021", "2021-04-13"},
    {"4-13-69", "1969-04-13"},
    {"13.04.68", "2068-04-13"},
    {"13. 4. 2021", "2021-04-13"},
    {"3/3/2021", "2021-03-03"},
    {"4 March 2021", "2021-03-04"},
    {"04MAR2021", "2021-03-04"},
    {"4th of Sept. 2021", "2021-09-04"},
    {"04-Mar-21", "2021-03-04"},
    {"Thursday, March 4th, 2021 at 5 p.m.", "2021-03-04T17:00:00"},
    {"Thu, 04 Mar 2021 10:00:00 GMT", "2021-03-04T10:00:00Z"},
    {"Thu Mar  4 10:00:00 2021", "2021-03-04T10:00:00"},
    {"12/31/2020 12:05 AM", "2020-12-31T00:05:00"},
    {"2023-06-10T08:00:00+09:00", "2023-06-09T23:00:00Z"},
    {"2023-06-10 08:00:00,250 -0430", "2023-06-10T12:30:00.25Z"},
    {"20230610T080000Z", "2023-06-10T08:00:00Z"},
    {"2020-02-29T24:00", "2020-03-01T00:00:00"},
    {"03/04/2021"},
    {"2021-02-29"},
    {"13/13/2021"},
    {"0000-01-01"},
    {"1.1.10"},
    {"March 2021"},
    {"Friday 4 March 2021"},
    {"2021-03-04 10"},
    {"2021-03-04 10:60"},
    {"2021-03-04 13:00 AM"},
    {"2021-03-04 10:00 CST"},
    {"2021-03-04T00:00:00.1234567891"},
    {"9999-12-31T23:00-05:00"},
    {"13/04/202"},
    {"13/04-2021"},
    {""}};

static void test_spellings(void) {
  for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
    Moment moment;
    char text[MOMENT_TEXT_SIZE];
    const char *expected = SPELLINGS[i][1];
    bool is_read = moment_parse(slice_of(SPELLINGS[i][0]), (DateFormat){0}, ORDER_UNKNOWN, &moment);
    EXPECT(expected ? is_read && text_is(text, moment_print(moment, text), expected) : !is_read,
           SPELLINGS[i][0]);
  }
}

/* Each text lies in a block of its own size, so that a sanitizer sees any read past it. */
static void test_damaged_spellings(void) {
  for (int round = 0; round < 100000; round++) {
    const char *whole = SPELLINGS[random_below(COUNT_OF(SPELLINGS) - 1)][0];
    size_t size = 1 + random_below(strlen(whole));
    char *bytes = malloc(size), text[MOMENT_TEXT_SIZE];
    memcpy(bytes, whole, size);
    bytes[random_below(size)] = whole[random_below(size)];
    Moment moment, back;
    if (moment_parse((Slice){bytes, size}, (DateFormat){0}, random_below(3), &moment))
      EXPECT(moment_parse_iso((Slice){text, moment_print(moment, text)}, &back) &&
                 moment_compare(moment, back) == 0,
             whole);
    free(bytes);
  }
}

static void test_shortcuts_agree_with_the_parser(void) {
  static const char *const TEXTS[] = {"2020-02-28T23:59:59Z", "11/12/2021 10:00:00", "30.01.0001"};
  static const char CODE[] = {DATE_MONTH, '/', DATE_DAY, '/', DATE_YEAR, DATE_OR, DATE_EXCEL};
  for (int round = 0; round < 200000; round++) {
    char bytes[24] = {0};
    const char *whole = TEXTS[random_below(COUNT_OF(TEXTS))];
    Slice text = {bytes, random_below(2) ? strlen(whole) : 10};
    memcpy(bytes, whole, text.size);
    for (size_t changes = random_below(4); changes > 0; changes--)
      bytes[random_below(text.size)] = "00123469-/.: T"[random_below(14)];
    DateFormat format = {CODE, random_below(2) * sizeof CODE};
    DayOrder order = random_below(3);
    Moment quick, slow;
    bool is_read = moment_parse_slowly(text, format, order, &slow);
    EXPECT(moment_parse(text, format, order, &quick) == is_read, bytes);
    EXPECT(!is_read || (moment_compare(quick, slow) == 0 && quick.has_time == slow.has_time &&
                        quick.has_offset == slow.has_offset),
           bytes);
  }
}

int main(void) {
  test_shortcuts_agree_with_the_parser();
  test_calendar();
  test_spellings();
  test_damaged_spellings();
  return failures > 0;
}
