/*
 * Splits SQL into tokens by PostgreSQL's rules for comments, quotes and words. The readers of psql
 * scripts and of pgbench scripts share it, and each handles its own backslash commands.
 */
#pragma once

#include "base/lab.h"

/* A place in a script, which need not end with a zero byte. */
typedef struct {
    const char *at;
    const char *end;
    unsigned row_blocks; /* the number of blocks of COPY rows to skip after the current line */
} SqlScanner;

/* A stretch of a script. It points into the script's own text. */
typedef struct {
    const char *start;
    const char *end;
} SqlSpan;

/*
 * Skips space and comments, and returns the next token: a word, a quoted string or name, or one
 * other character. At the end of the script, the token is empty.
 */
SqlSpan sql_next_token(SqlScanner *scanner);
bool sql_looks_at(const SqlScanner *scanner, const char *text);
const char *sql_end_of_line(const SqlScanner *scanner);

/* Compares a token with a word, ignoring case. */
bool sql_token_is(SqlSpan token, const char *word);
/* Tells whether a token is a string constant: '...', E'...' or $tag$...$tag$. */
bool sql_token_is_string(SqlSpan token);
/* Returns the text of a token without its quotes and escapes. */
char *sql_token_value(SqlSpan token);

bool sql_is_letter(char c);
/* Returns the place just past the quote that closes the one at `at`, or `end` if none does. */
const char *sql_end_of_quoted(const char *at, const char *end, bool has_escapes);
