#include "table/cell.h"

const char no_text[PADDING] = {0};
