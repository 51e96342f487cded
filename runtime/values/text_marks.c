/* Combining marks: composing them with their letters, and stripping them off. */
#include <utf8proc.h>

#include "base/simd.h"
#include "values/text.h"

enum {
  MAX_PARTS = 4,  /* of one character's canonical decomposition */
  MAX_GROWTH = 3, /* in bytes, under composition */
  MAX_PENDING = 128
};

/* Characters in these ranges are composed already, and never join or pass the one before them. The
 * only marks among them are the viramas of Indic scripts, which all have one rank. */
static const int32_t STABLE_RANGES[][2] = {
    {0, 0x2FF},           {0x384, 0x386},   {0x388, 0x482},   {0x48A, 0x590},
    {0x5D0, 0x60F},       {0x620, 0x64A},   {0x671, 0x6D5},   {0x900, 0x93B},
    {0x93D, 0x950},       {0x960, 0x9BB},   {0x9BF, 0x9D6},   {0xE00, 0xE37},
    {0x1E00, 0x1F70},     {0x2002, 0x20CF}, {0x2100, 0x2125}, {0x212C, 0x2328},
    {0x232B, 0x2ADB},     {0x3000, 0x3029}, {0x3030, 0x3098}, {0x309B, 0xA66E},
    {0xAC00, 0xF8FF},     {0xFE00, 0xFE1F}, {0xFE30, 0xFFFF}, {0x1F000, 0x2F7FF},
    {BAD_BYTE, INT32_MAX}};

static inline bool is_within(int32_t code, size_t range) {
  return code >= STABLE_RANGES[range][0] && code <= STABLE_RANGES[range][1];
}

/* A character is most often in the range of the one before it, so that is tried first. */
static inline bool is_stable(int32_t code, size_t *range) {
  if (is_within(code, *range))
    return true;
  for (*range = 0; code > STABLE_RANGES[*range][1];)
    ++*range;
  return is_within(code, *range);
}

/* The first bytes of characters that may be unstable: Latin, Russian, Chinese and most of Korean
 * have none. */
static inline unsigned find_suspects(Bytes16 bytes) {
  return truth_bits((bytes >= 0xCC) & ((Bytes16)(bytes - 0xCF) > 2) &
                    ((Bytes16)(bytes - 0xE4) > 5) & ((Bytes16)(bytes - 0xEB) > 3));
}

static bool any_is_unstable(Slice text, unsigned suspects, size_t *range) {
  for (; suspects; suspects &= suspects - 1) {
    Slice rest = slice_after(text, (size_t)__builtin_ctz(suspects));
    if (!is_stable(utf8_next_slowly(&rest), range))
      return true;
  }
  return false;
}

/* Whether 64 bytes hold only characters below the first combining mark, as in most Latin. */
static inline bool is_below_marks(const char *bytes) {
  return !truth_bits((load16(bytes) >= 0xCC) | (load16(bytes + 16) >= 0xCC) |
                     (load16(bytes + 32) >= 0xCC) | (load16(bytes + 48) >= 0xCC));
}

bool text_may_need_composing(Slice text) {
  size_t range = 0;
  text = slice_after(text, text_ascii_prefix(text));
  if (text.size == 0)
    return false;
  while (text.size >= 64 && is_below_marks(text.bytes))
    text = slice_after(text, 64);
  for (; text.size >= 16; text = slice_after(text, 16)) {
    unsigned suspects = find_suspects(load16(text.bytes));
    if (suspects && any_is_unstable(text, suspects, &range))
      return true;
  }
  Bytes16 tail = {0};
  memcpy(&tail, text.bytes, text.size);
  return any_is_unstable(text, find_suspects(tail), &range);
}

static size_t decompose(int32_t code, int32_t parts[MAX_PARTS]) {
  int unused = 0;
  return (size_t)utf8proc_decompose_char(code, parts, MAX_PARTS, UTF8PROC_DECOMPOSE, &unused);
}

static int combining_class(int32_t code) {
  return utf8proc_get_property(code)->combining_class;
}

/* utf8proc would want the whole text as 32-bit codes, and orders marks in quadratic time. So it is
 * given a few characters at a time. */
typedef struct Composer {
  int32_t pending[MAX_PENDING]; /* decomposed, and in canonical order */
  size_t count;
  char *to;
} Composer;

static void add_in_order(Composer *composer, int32_t code) {
  size_t at = composer->count++;
  int rank = combining_class(code);
  for (; rank > 0 && at > 0 && combining_class(composer->pending[at - 1]) > rank; at--)
    composer->pending[at] = composer->pending[at - 1];
  composer->pending[at] = code;
}

static void add_decomposed(Composer *composer, int32_t code) {
  int32_t parts[MAX_PARTS];
  for (size_t part = 0, count = decompose(code, parts); part < count; part++)
    add_in_order(composer, parts[part]);
}

/* Composes and writes what is pending. With `more`, the last letter and its marks stay, unless they
 * are more than any script has. */
static void flush(Composer *composer, bool more) {
  enum { MAX_KEPT = MAX_PENDING / 2 / MAX_PARTS };
  size_t count = (size_t)utf8proc_normalize_utf32(
      composer->pending, (utf8proc_ssize_t)composer->count, UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  size_t kept = more;
  while (more && kept < min_size(count, MAX_KEPT) &&
         combining_class(composer->pending[count - kept]))
    kept++;
  int32_t tail[MAX_KEPT];
  memcpy(tail, composer->pending + count - kept, kept * sizeof *tail);
  for (size_t at = 0; at < count - kept; at++)
    composer->to += utf8_put(composer->pending[at], composer->to);
  composer->count = 0;
  for (size_t at = 0; at < kept; at++)
    add_decomposed(composer, tail[at]);
}

Status text_compose(Slice text, Arena *arena, Slice *result) {
  *result = text;
  if (!text_may_need_composing(text))
    return OK;
  char *start = arena_reserve(arena, text.size * MAX_GROWTH);
  if (!start)
    return ERR_MEMORY;
  Composer composer = {.to = start};
  for (Slice rest = text; rest.size > 0;) {
    int32_t code = utf8_next(&rest);
    if (code >= BAD_BYTE || composer.count + MAX_PARTS > MAX_PENDING)
      flush(&composer, code < BAD_BYTE);
    if (code >= BAD_BYTE)
      composer.to += utf8_put(code, composer.to);
    else
      add_decomposed(&composer, code);
  }
  flush(&composer, false);
  return text_commit_change(text, arena, (size_t)(composer.to - start), result);
}

static bool is_latin_or_greek(int32_t code) {
  return (code < 0x250 || (code >= 0x386 && code < 0x400) || (code >= 0x1E00 && code < 0x2000)) &&
         code_is_letter(code);
}

/* Unicode does not take a stroke for an accent, but people do. */
static int32_t without_stroke(int32_t code) {
  static const int32_t STROKED[] = {0xD8, 0xF8, 0x110, 0x111, 0x126, 0x127, 0x131, 0x141, 0x142};
  for (size_t at = 0; at < COUNT_OF(STROKED); at++)
    if (code == STROKED[at])
      return "OoDdHhiLl"[at];
  return code;
}

static int32_t bare_letter(int32_t code) {
  int32_t parts[MAX_PARTS];
  if (code < 0x80)
    return code;
  decompose(code, parts);
  return without_stroke(parts[0]);
}

Status text_strip_accents(Slice text, Arena *arena, Slice *result) {
  *result = text;
  if (text_is_ascii(text))
    return OK;
  char *to = arena_reserve(arena, text.size);
  if (!to)
    return ERR_MEMORY;
  size_t size = 0;
  bool strips = false;
  for (Slice rest = text; rest.size > 0;) {
    int32_t code = utf8_next(&rest);
    if (strips && code >= 0x300 && code < 0x370)
      continue;
    strips = is_latin_or_greek(code);
    size += utf8_put(strips ? bare_letter(code) : code, to + size);
  }
  return text_commit_change(text, arena, size, result);
}
