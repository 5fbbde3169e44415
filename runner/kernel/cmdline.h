/* A kernel cmdline: its parameters in order, each with the place where it was written. */
#pragma once

#include "yaml/node.h"

typedef struct {
    char *text;  /* the parameter as it was written */
    char *name;  /* the name with _ for -, as the kernel compares names */
    char *value; /* the value without quotes; NULL if there is no = */
    Position at;
} KernelParameter;

/* A mistake in a cmdline, or a note on it. It is a GRcBox, so that several lists can share it. */
typedef struct {
    Position at;
    char *cause;
    char *hint;
} Finding;

GPtrArray *finding_list_new(void);
/* Adds a finding whose cause is `subject`, a space and `predicate`. */
void finding_list_add(GPtrArray *findings, Position at, const char *subject, const char *predicate,
                      const char *hint);

typedef struct {
    GPtrArray *parameters; /* KernelParameter */
    GPtrArray *dropped;    /* the text of parameters that belong to another machine's boot */
    GPtrArray *unread;     /* Finding: text that was not understood, and gave no parameter */
} Cmdline;

Cmdline *cmdline_new(void);
void cmdline_free(Cmdline *cmdline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cmdline, cmdline_free)

/*
 * Appends the parameters of one line, up to a # comment. A line with anything but parameters
 * becomes a finding in `unread`.
 */
bool cmdline_add_line(Cmdline *cmdline, const char *line, Position at, GError **error);
/*
 * Appends parameters that are spread over any number of lines, with # comments. The text may be
 * pasted from /proc/cmdline, the kernel's log, grub.cfg or /etc/default/grub. Nothing is guessed:
 * text that has none of these forms becomes a finding in `unread`.
 */
bool cmdline_add_text(Cmdline *cmdline, const char *text, Position start, GError **error);
bool cmdline_add_file(Cmdline *cmdline, const char *path, GError **error);

/* Returns the cmdline as one line, with `auto_pages` as the count of each hugepages=auto. */
char *cmdline_format(const Cmdline *cmdline, int64_t auto_pages);

/* Splits a line into words as the kernel does. The words keep their quotes. */
GPtrArray *cmdline_words(const char *line);
/* Returns the name of the parameter in `word`, with _ for -. */
char *cmdline_word_name(const char *word);

/* Joins `before`, `text` and `last` into one cmdline, with `last` ahead of any "--" in `text`. */
char *cmdline_compose(const char *before, const char *text, const char *last);
