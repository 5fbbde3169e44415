/* The mistakes of a user's files, gathered so that one run reports them all. */
#pragma once

#include "base/lab.h"

typedef struct Mistakes Mistakes;

Mistakes *mistakes_new(void);
void mistakes_free(Mistakes *mistakes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mistakes, mistakes_free)

/* Returns the place for one more error. The place is valid until the next call on `mistakes`. */
GError **mistakes_next(Mistakes *mistakes);
/* Appends all mistakes of `from`, and leaves `from` empty. */
void mistakes_move(Mistakes *mistakes, Mistakes *from);
/*
 * Names the variant that the next mistakes are about, or NULL for none. Mistakes that differ only
 * in the variant's name have one cause, and are reported once.
 */
void mistakes_set_variant(Mistakes *mistakes, const char *name);

/* Counts the mistakes, repeats included, so that a rise shows that a step has failed. */
unsigned mistakes_count(const Mistakes *mistakes);
/* Tells whether there are more mistakes than a report shows, so that checking can stop. */
bool mistakes_overflow(const Mistakes *mistakes);

/*
 * Both functions return true if there is no mistake. Otherwise mistakes_report() sets one error
 * that lists all mistakes by their place, and mistakes_report_first() sets the first mistake alone.
 */
bool mistakes_report(Mistakes *mistakes, GError **error);
bool mistakes_report_first(Mistakes *mistakes, GError **error);
