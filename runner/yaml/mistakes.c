#include "yaml/mistakes.h"

#define MOST_SHOWN 20

struct Mistakes {
    GPtrArray *distinct; /* the GErrors to show, and at most one more */
    GHashTable *seen;    /* the messages so far, with and without a variant's name */
    unsigned count;
    GError *latest; /* the newest error, which is not yet counted */
    char *variant;
};

Mistakes *mistakes_new(void)
{
    Mistakes *mistakes = g_new(Mistakes, 1);
    *mistakes = (Mistakes){
        .distinct = list_new(g_error_free),
        .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    return mistakes;
}

void mistakes_free(Mistakes *mistakes)
{
    g_ptr_array_unref(mistakes->distinct);
    g_hash_table_unref(mistakes->seen);
    g_clear_error(&mistakes->latest);
    g_free(mistakes->variant);
    g_free(mistakes);
}

/*
 * Records a message, and tells whether it is new. A variant's name, such as "a", can also be an
 * ordinary word of the message, so each occurrence is left out in turn.
 */
static bool remember(Mistakes *mistakes, const char *message)
{
    bool is_new = g_hash_table_add(mistakes->seen, g_strdup(message));
    if (!mistakes->variant)
        return is_new;
    g_autofree char *word = g_strconcat(" ", mistakes->variant, NULL);
    for (const char *at = message; is_new && (at = strstr(at, word)); at++) {
        const char *rest = at + strlen(word);
        if (!g_ascii_isalnum(*rest))
            is_new = g_hash_table_add(
                mistakes->seen, g_strdup_printf("%.*s%s", (int)(at - message), message, rest));
    }
    return is_new;
}

static void record_latest(Mistakes *mistakes)
{
    g_autoptr(GError) latest = g_steal_pointer(&mistakes->latest);
    if (!latest)
        return;
    mistakes->count++;
    if (!mistakes_overflow(mistakes) && remember(mistakes, latest->message))
        g_ptr_array_add(mistakes->distinct, g_steal_pointer(&latest));
}

GError **mistakes_next(Mistakes *mistakes)
{
    record_latest(mistakes);
    return &mistakes->latest;
}

void mistakes_move(Mistakes *mistakes, Mistakes *from)
{
    record_latest(from);
    while (from->distinct->len > 0)
        g_propagate_error(mistakes_next(mistakes), g_ptr_array_steal_index(from->distinct, 0));
    g_hash_table_remove_all(from->seen);
    from->count = 0;
}

void mistakes_set_variant(Mistakes *mistakes, const char *name)
{
    record_latest(mistakes);
    g_free(mistakes->variant);
    mistakes->variant = g_strdup(name);
}

unsigned mistakes_count(const Mistakes *mistakes)
{
    return mistakes->count + (mistakes->latest != NULL);
}

bool mistakes_overflow(const Mistakes *mistakes)
{
    return mistakes->distinct->len > MOST_SHOWN;
}

bool mistakes_report_first(Mistakes *mistakes, GError **error)
{
    record_latest(mistakes);
    if (mistakes->distinct->len > 0)
        g_propagate_error(error, g_error_copy(mistakes->distinct->pdata[0]));
    return mistakes->distinct->len == 0;
}

/* Returns the "file:line" that starts a mistake's message. It only decides the order of display. */
static char *place_of(const GError *mistake)
{
    const char *end = strstr(mistake->message, ": ") ?: mistake->message;
    return g_strndup(mistake->message, end - mistake->message);
}

static int compare_places(const void *a, const void *b)
{
    g_autofree char *place_a = place_of(*(const GError *const *)a);
    g_autofree char *place_b = place_of(*(const GError *const *)b);
    return strverscmp(place_a, place_b);
}

bool mistakes_report(Mistakes *mistakes, GError **error)
{
    record_latest(mistakes);
    GPtrArray *all = mistakes->distinct;
    if (all->len <= 1)
        return mistakes_report_first(mistakes, error);

    const unsigned shown = MIN(all->len, MOST_SHOWN);
    error_set(error, ERROR_INPUT, "the matrix and its files have %s%u mistakes",
              mistakes_overflow(mistakes) ? "more than these " : "", shown);
    g_ptr_array_sort(all, compare_places);
    for (unsigned i = 0; i < shown; i++)
        error_append(error, "\n\n%s", ((const GError *)all->pdata[i])->message);
    return false;
}
