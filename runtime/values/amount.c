/* Finds the one number in a text, and judges what stands on either side of it. */
#include "values/amount.h"

#include <utf8proc.h>

#include "values/text.h"

/* Lists are of words between spaces. Other words before a number make it a code, as in `INV-12`. */
static const char CURRENCIES[] =
    " aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp ghs hkd huf idr ils inr isk"
    " jpy kes krw kwd lkr mad mxn myr ngn nok nzd pen php pkr pln qar rmb ron rsd rub sar sek sgd"
    " thb try twd tzs uah ugx usd vnd xaf xof zar fr ft kr ksh r rm rp rs sfr tl zł kč руб ";

/* Words that scale a number or hint at its sign: to drop one would change the value. */
static const char MAGNITUDES[] =
    " k b bn mn mln bln tn trn mil mill mio mrd mia tsd mld cr dr hundred hundreds thousand"
    " thousands million millions billion billions trillion trillions lakh lakhs lac lacs crore"
    " crores dozen grand millionen milliarden milliard milliards millones milhões тыс млн млрд ";

/* Units of measure that, beside a currency, are magnitudes: `$5m`. */
static const char MAGNITUDES_OF_MONEY[] = " m mm t g l ";

static bool is_listed(Slice word, const char *list) {
  char wanted[16] = " ";
  if (word.size == 0 || word.size + 3 > sizeof wanted)
    return false;
  for (size_t at = 0; at < word.size; at++)
    wanted[at + 1] = (char)(word.bytes[at] | (is_ascii_letter(word.bytes[at]) ? 0x20 : 0));
  wanted[word.size + 1] = ' ';
  return strstr(list, wanted) != NULL;
}

static bool is_currency_sign(int32_t code) {
  return code == '$' || (code >= 0x80 && utf8proc_category(code) == UTF8PROC_CATEGORY_SC);
}

static Slice first_word(Slice text) {
  Slice rest = text;
  for (Slice next = rest; next.size > 0 && code_is_letter(utf8_next(&next));)
    rest = next;
  return (Slice){text.bytes, text.size - rest.size};
}

/* `$`, `US$`, `EUR` or `Rs.` */
static bool is_currency(Slice text) {
  Slice word = first_word(text), rest = text_trim(slice_after(text, word.size));
  if (rest.size == 0 || slice_equal(rest, SLICE(".")))
    return is_listed(word, CURRENCIES);
  return word.size <= 3 && is_currency_sign(utf8_next(&rest)) && rest.size == 0;
}

static bool starts_with_magnitude(Slice unit, bool is_money) {
  Slice word = first_word(unit), rest = text_trim(slice_after(unit, word.size));
  if (word.size == 0)
    return false;
  Slice after_first = word;
  int32_t first = utf8_next(&after_first);
  bool is_eastern = first == 0x5343 || first == 0x4E07 || first == 0x842C || first == 0x5104 ||
                    first == 0x4EBF || first == 0x767E ||
                    first == 0xB9CC; /* 千 万 萬 億 亿 百 만 */
  bool is_capital = word.size == 1 && (first == 'M' || first == 'T' || first == 'G');
  bool scales_currency =
      word.size == 4 && strchr("kKmMT", first) && is_listed(after_first, CURRENCIES);
  return is_eastern || is_capital || scales_currency || is_listed(word, MAGNITUDES) ||
         ((is_money || is_currency(rest)) && is_listed(word, MAGNITUDES_OF_MONEY));
}

static bool may_start_unit(int32_t code) {
  return code_is_letter(code) || is_currency_sign(code) || code == '%' || code == '/' ||
         code == '"' || code == '\'' || code == 0xB0 || code == 0x2103 ||
         code == 0x2109; /* ° ℃ ℉ */
}

static bool may_be_in_unit(int32_t code) {
  return may_start_unit(code) || code_is_space(code) || code == '.' || code == '-' ||
         code == 0xB2 || code == 0xB3 || code == 0xB7; /* ² ³ · */
}

static bool is_unit(Slice text, bool is_money) {
  Slice rest = text;
  if (!may_start_unit(utf8_next(&rest)))
    return false;
  while (rest.size > 0)
    if (!may_be_in_unit(utf8_next(&rest)))
      return false;
  return !starts_with_magnitude(text, is_money);
}

static bool take_start(Slice *text, Slice wanted) {
  if (text->size < wanted.size || memcmp(text->bytes, wanted.bytes, wanted.size) != 0)
    return false;
  *text = text_trim(slice_after(*text, wanted.size));
  return true;
}

static bool take_end(Slice *text, Slice wanted) {
  if (text->size < wanted.size ||
      !slice_equal(slice_after(*text, text->size - wanted.size), wanted))
    return false;
  *text = text_trim((Slice){text->bytes, text->size - wanted.size});
  return true;
}

/* A sign may stand on either side of a currency: `-$4`, `$-4`. */
static bool take_sign(Slice *side, Slice sign) {
  return side->size > 0 && (take_start(side, sign) || take_end(side, sign));
}

static bool take_minus(Slice *side) {
  return take_sign(side, SLICE("-")) || take_sign(side, SLICE("\u2212")) ||
         take_sign(side, SLICE("\u2013"));
}

/* Takes one sign at most; a second is left to be refused as a currency or a unit. */
static bool take_signs(Slice *before, Slice *after, bool *negative) {
  if (take_sign(before, SLICE("("))) {
    *negative = true;
    return take_sign(after, SLICE(")"));
  }
  *negative = !take_sign(before, SLICE("+")) && (take_minus(before) || take_minus(after));
  return true;
}

/* Full-width forms become ASCII. A text too long for the room stays, and is refused for them. */
static Slice narrow(Slice text, Amount *amount) {
  if (text.size > sizeof amount->narrowed || !memchr(text.bytes, 0xEF, text.size))
    return text;
  size_t size = 0;
  while (text.size > 0) {
    int32_t code = utf8_next(&text);
    bool is_wide = code >= 0xFF01 && code <= 0xFF5E;
    size += utf8_put(is_wide ? code - 0xFF01 + '!' : code, amount->narrowed + size);
  }
  return (Slice){amount->narrowed, size};
}

/* At the first digit, or at a mark just before it, unless that ends a word: `$.50`, `Rs.50`. */
static size_t find_number(Slice text) {
  size_t at = text_find_digit(text);
  bool follows_mark = at > 0 && (text.bytes[at - 1] == '.' || text.bytes[at - 1] == ',');
  return at - (follows_mark && (at == 1 || !is_ascii_letter(text.bytes[at - 2])));
}

/* The dash in `5.-` and `5,-` stands for no cents, and is no minus. */
static Slice skip_no_cents(Slice number, Slice after) {
  bool took_point = number.bytes[number.size - 1] == '.';
  Slice rest = took_point ? (Slice){after.bytes - 1, after.size + 1} : after;
  if (!take_start(&rest, SLICE(".")) && !take_start(&rest, SLICE(",")))
    return after;
  return take_start(&rest, SLICE("-")) || take_start(&rest, SLICE("\u2013")) ? rest : after;
}

bool amount_parse(Slice text, DecimalMark mark, Amount *amount) {
  text = narrow(text_trim(text), amount);
  size_t start = find_number(text);
  Slice number = {text.bytes + start, digits_scan(slice_after(text, start), mark, &amount->digits)};
  if (number.size == 0)
    return false;
  Slice before = text_trim((Slice){text.bytes, start});
  Slice after = text_trim(skip_no_cents(number, slice_after(text, start + number.size)));
  bool negative;
  if (!take_signs(&before, &after, &negative))
    return false;
  amount->digits.negative = negative && amount->digits.count > 0;
  amount->prefix = before;
  amount->suffix = after;
  amount->is_percent = slice_equal(before, SLICE("%")) || (after.size > 0 && after.bytes[0] == '%');
  return (before.size == 0 || slice_equal(before, SLICE("%")) || is_currency(before)) &&
         (after.size == 0 || is_unit(after, before.size > 0));
}
