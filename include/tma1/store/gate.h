/* The gate that users' SQL passes before it runs with read-only rights. */
#ifndef TMA1_STORE_GATE_H
#define TMA1_STORE_GATE_H

#include "tma1/base/error.h"
#include "tma1/base/str.h"

/* Accepts one reading statement (SELECT, WITH, SHOW, DESCRIBE, EXPLAIN) that calls no function
 * with side effects. Otherwise `err` says what was refused. */
int gate_check(struct str sql, struct error *err);
/* Of a statement that passed: its text before any final semicolon when it is a query, and empty
 * for SHOW, DESCRIBE and EXPLAIN. */
struct str gate_query_text(struct str sql);

#endif
