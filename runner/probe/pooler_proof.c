#include "probe/pooler_proof.h"

#include "base/text.h"
#include "base/units.h"
#include "config/pooler_settings.h"

/* pgbouncer prints a time of 2.50 as 2.5. */
static bool is_same_value(const char *asked, const char *shown)
{
    double asked_number, shown_number;
    if (parse_number(asked, &asked_number) && parse_number(shown, &shown_number))
        return asked_number == shown_number;
    return g_ascii_strcasecmp(asked, shown) == 0;
}

void prove_pooler(const PoolerReport *report, const GPtrArray *asked, int64_t least_transactions,
                  GPtrArray *proof)
{
    FOR_EACH (const Pair, setting, asked) {
        const char *shown = pairs_get(report->settings, setting->name);
        g_autofree char *subject = g_strconcat("pgbouncer ", setting->name, NULL);
        proof_add(proof, subject, setting->value, shown ?: "unknown",
                  shown && is_same_value(setting->value, shown));
    }
    proof_compare(proof, "mode of the clients' pool", pairs_get(asked, POOL_MODE),
                  *report->modes ? report->modes : "no pool");
    g_autofree char *expected =
        g_strconcat("at least ", format_integer(least_transactions).text, NULL);
    proof_add(proof, "transactions through pgbouncer", expected,
              format_integer(report->transactions).text,
              report->transactions >= least_transactions);
}
