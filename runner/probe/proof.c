#include "probe/proof.h"

#include "base/secret.h"

static void check_free(Check *check)
{
    g_free(check->subject);
    g_free(check->expected);
    g_free(check->observed);
    g_free(check);
}

GPtrArray *proof_new(void)
{
    return list_new(check_free);
}

void proof_add(GPtrArray *proof, const char *subject, const char *expected, const char *observed,
               bool passed)
{
    Check *check = g_new(Check, 1);
    *check = (Check){g_strdup(subject), secrets_hide_value(subject, expected),
                     secrets_hide_value(subject, observed ?: "(none)"), passed};
    g_ptr_array_add(proof, check);
}

void proof_compare(GPtrArray *proof, const char *subject, const char *expected,
                   const char *observed)
{
    proof_add(proof, subject, expected, observed, observed && streq(expected, observed));
}

unsigned proof_count_failures(const GPtrArray *proof)
{
    unsigned count = 0;
    FOR_EACH (const Check, check, proof)
        count += !check->passed;
    return count;
}

bool proof_holds(const GPtrArray *proof, const char *cause, GError **error)
{
    int subject_width = 0;
    int expected_width = strlen("expected");
    FOR_EACH (const Check, check, proof) {
        if (!check->passed) {
            subject_width = MAX(subject_width, (int)strlen(check->subject));
            expected_width = MAX(expected_width, (int)strlen(check->expected));
        }
    }
    if (subject_width == 0)
        return true;

    error_set(error, ERROR_FAILED, "%s\n  %-*s  %-*s  %s", cause, subject_width, "", expected_width,
              "expected", "observed");
    FOR_EACH (const Check, check, proof)
        if (!check->passed)
            error_append(error, "\n  %-*s  %-*s  %s", subject_width, check->subject, expected_width,
                         check->expected, check->observed);
    return false;
}
