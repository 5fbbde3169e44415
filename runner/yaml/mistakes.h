/* The mistakes of a user's files, gathered so that one run reports them all. */
#pragma once

#include "base/lab.h"

typedef struct Mistakes Mistakes;

Mistakes *mistakes_new(void);
void mistakes_free(Mistakes *mistakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mistakes, mistakes_free)

/* Where to put one more error, if there is one. The place is good until the next call here. */
GError **mistakes_next(Mistakes *mistakes);
/* Appends all of `from`, which is left empty. */
void mistakes_move(Mistakes *mistakes, Mistakes *from);
/*
 * Says which variant the next mistakes are about, or NULL. Those that differ only in the variant's
 * name have one cause, and are reported once.
 */
void mistakes_set_variant(Mistakes *mistakes, const char *name);

/* Repeats count too, so a rise shows that a step has failed. */
unsigned mistakes_count(const Mistakes *mistakes);
/* Whether there are more than a report shows, so that looking further is of no use. */
bool mistakes_overflow(const Mistakes *mistakes);

/* These two are true if there is no mistake. The first sets one error that lists them by place. */
bool mistakes_report(Mistakes *mistakes, GError **error);
bool mistakes_report_first(Mistakes *mistakes, GError **error);
