/* Reading and writing sizes, durations and other quantities, whatever the locale. */
#pragma once

#include "base/lab.h"

#define KIB ((int64_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Each parser returns false unless the whole text is a value of its kind. */
bool parse_integer(const char *text, int64_t *value);
bool parse_number(const char *text, double *value);
/* Reads "1G", "1GB", "1 GiB" or "1gb". As in PostgreSQL, all units are powers of 1024. */
bool parse_size(const char *text, int64_t *bytes);
/* Reads "500ms", "30s", "30 min", "2h" or "3d". */
bool parse_duration(const char *text, double *seconds);
/* Reads "2%" or "0.5 %". */
bool parse_percent(const char *text, double *percent);
/* Reads "on", "true", "yes", "1" and their opposites, in upper or lower case. */
bool parse_switch(const char *text, bool *value);

/* A string that is returned by value, so that `format_size(n).text` can be a printf argument. */
typedef struct {
    char text[40];
} ShortText;

ShortText format_size(int64_t bytes);
ShortText format_duration(double seconds);
ShortText format_integer(int64_t value);
/* Writes a number as a user would have, to twelve digits: "500" or "0.25". */
ShortText format_number(double value);
/* Writes a count with its noun, as in "1 round" and "2 rounds". */
ShortText format_count(int64_t count, const char *noun);
