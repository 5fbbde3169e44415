/* A kernel cmdline: its parameters in order, each with the place where it was written. */
#pragma once

#include "config/node.h"

typedef struct {
    char *text;  /* as written */
    char *name;  /* with _ for -, as the kernel compares them */
    char *value; /* without quotes; NULL where there is no = */
    Position at;
} KernelParameter;

typedef struct {
    GPtrArray *parameters; /* KernelParameter */
    GPtrArray *dropped;    /* the text of those that belong to another machine's boot */
} Cmdline;

Cmdline *cmdline_new(void);
void cmdline_free(Cmdline *cmdline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cmdline, cmdline_free)

/*
 * Appends parameters spread over any number of lines, with # comments. The text may be pasted
 * from /proc/cmdline or be a GRUB_CMDLINE_LINUX="..." line.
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
