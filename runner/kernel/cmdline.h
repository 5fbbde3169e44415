/* A kernel cmdline: its parameters in order, each with the place where it was written. */
#pragma once

#include "yaml/node.h"

typedef struct {
    char *text;  /* as written */
    char *name;  /* with _ for -, as the kernel compares them */
    char *value; /* without quotes; NULL where there is no = */
    Position at;
} KernelParameter;

/* Something to say of a cmdline. It is a GRcBox, so that lists can share it. */
typedef struct {
    Position at;
    char *cause;
    char *hint;
} Finding;

GPtrArray *finding_list_new(void);
/* The finding's cause is `subject`, a space and `predicate`. */
void finding_list_add(GPtrArray *findings, Position at, const char *subject, const char *predicate,
                      const char *hint);

typedef struct {
    GPtrArray *parameters; /* KernelParameter */
    GPtrArray *dropped;    /* the text of those that belong to another machine's boot */
    GPtrArray *unread;     /* Finding: text that was not understood, and gave no parameter */
} Cmdline;

Cmdline *cmdline_new(void);
void cmdline_free(Cmdline *cmdline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cmdline, cmdline_free)

/*
 * Appends the parameters of one line, up to a # comment. A line that holds anything but parameters
 * goes to `unread`.
 */
bool cmdline_add_line(Cmdline *cmdline, const char *line, Position at, GError **error);
/*
 * Appends parameters spread over any number of lines, with # comments. The text may be pasted from
 * /proc/cmdline, the kernel's log, grub.cfg or /etc/default/grub. Nothing is guessed: what fits
 * none of these goes to the cmdline's `unread`.
 */
bool cmdline_add_text(Cmdline *cmdline, const char *text, Position start, GError **error);
bool cmdline_add_file(Cmdline *cmdline, const char *path, GError **error);

/* One line, with `auto_pages` in place of each hugepages=auto. */
char *cmdline_format(const Cmdline *cmdline, int64_t auto_pages);

/* The words of a line, split as the kernel does; quotes stay. */
GPtrArray *cmdline_words(const char *line);
/* As in KernelParameter. */
char *cmdline_word_name(const char *word);

/* `before`, `text` and `last` as one cmdline, with `last` ahead of any "--" in `text`. */
char *cmdline_compose(const char *before, const char *text, const char *last);
