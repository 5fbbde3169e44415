/* Sizes, durations and other quantities as people write them, whatever the locale. */
#pragma once

#include "base/lab.h"

#define KIB ((int64_t)1024)
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* Each parser returns false for text that is not wholly such a value. */
bool parse_integer(const char *text, int64_t *value);
bool parse_number(const char *text, double *value);
/* 1G, 1GB, 1 GiB, 1gb. As in PostgreSQL and Linux, all units are powers of 1024. */
bool parse_size(const char *text, int64_t *bytes);
/* 500ms, 30s, 30 min, 2h, 3d */
bool parse_duration(const char *text, double *seconds);
/* 2%, 0.5 % */
bool parse_percent(const char *text, double *percent);
/* on, true, yes, 1 and their opposites, in any case */
bool parse_switch(const char *text, bool *value);

/* Returned by value, so that `format_size(n).text` can stand in a printf call. */
typedef struct {
    char text[40];
} ShortText;

ShortText format_size(int64_t bytes);
ShortText format_duration(double seconds);
ShortText format_integer(int64_t value);
/* "1 round", "2 rounds" */
ShortText format_count(int64_t count, const char *noun);
