/* The statement that a reader's options ask for: their `query`, or all of their `table`. */
#ifndef LIMPA_FORMATS_SQLITE_QUERY_H
#define LIMPA_FORMATS_SQLITE_QUERY_H

#include "formats/sqlite/database.h"

/* Finds the table that the node names, or else the only one. The name goes in the node's arena. */
Status query_find_table(const Database *database, Node *node, const char **table, Error *error);

/* `table` is NULL for the options' query. Finalize the statement even on failure. */
Status query_prepare(const Database *database, const Option *options, const char *table,
                     sqlite3_stmt **statement, Error *error);

#endif
