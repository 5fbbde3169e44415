#include "bisect/search.h"

#include <math.h>

/* Each failed confirmation may correct one step that went the wrong way. */
#define MOST_CONFIRMATIONS 3
/* A branch whose ends are broken is cut short by at most this many commits. */
#define MOST_BROKEN_ENDS 4
#define NO_PLACE (-1)

/* Two places on a line. */
typedef struct {
    int before;
    int after;
} Stretch;

/* A stretch whose ends are known to differ. Every candidate in it is measured beside those ends. */
typedef struct {
    const GArray *line;
    CandidateId merge;
    Stretch ends;
    int direction; /* as in BisectStep */
} SearchRange;

static bool search_range(Search *search, SearchRange range, Stretch open, GError **error);

/* Takes the step, and returns it with its conclusion. */
static const BisectStep *take_step(Search *search, BisectStep *step, GError **error)
{
    if (!search->ops->measure(search, step, error)) {
        step_free(step);
        return NULL;
    }
    step_conclude(step);
    g_ptr_array_add(search->steps, step);
    search->trials += step->trials;
    search->seconds += step->seconds;
    return step;
}

static int count_halvings(int suspects)
{
    return (int)ceil(log2(suspects));
}

/* The ends and the confirmation come on top of the halvings, unless they are the same pair. */
static int count_steps(int suspects)
{
    return suspects > 1 ? count_halvings(suspects) + 2 : 1;
}

int search_likely_steps(const GArray *line)
{
    return count_steps((int)line->len - 1);
}

/* Two candidates are compared only once, since a second try would give chance a second go. */
static const BisectStep *compare(Search *search, StepKind kind, SearchRange range, Stretch pair,
                                 GError **error)
{
    const CandidateId before = line_at(range.line, pair.before);
    const CandidateId after = line_at(range.line, pair.after);
    FOR_EACH (const BisectStep, step, search->steps)
        if (step->kind != STEP_CANDIDATE && step->candidates[ROLE_BEFORE] == before &&
            step->candidates[ROLE_AFTER] == after)
            return step;
    BisectStep *step = step_new(kind, before, NO_CANDIDATE, after);
    step->direction = range.direction;
    step->suspects = pair.after - pair.before;
    step->steps_left = kind == STEP_ENDS ? count_steps(step->suspects) - 1 : 0;
    return take_step(search, step, error);
}

/* Estimates a change from every round that had both candidates. */
static Estimate pool_rounds(const Search *search, CandidateId from, CandidateId to)
{
    g_autoptr(GArray) log_ratios = g_array_new(false, false, sizeof(double));
    FOR_EACH (const BisectStep, step, search->steps)
        step_add_log_ratios(step, from, to, log_ratios);
    const BisectStep *first = search->steps->pdata[0];
    return stats_estimate_with((const double *)(void *)log_ratios->data, log_ratios->len,
                               first->allowances);
}

static const BisectStep *place_candidate(Search *search, SearchRange range, int place, Stretch open,
                                         bool is_repeat, GError **error)
{
    BisectStep *step = step_new(STEP_CANDIDATE, line_at(range.line, range.ends.before),
                                line_at(range.line, place), line_at(range.line, range.ends.after));
    step->gap =
        pool_rounds(search, step->candidates[ROLE_BEFORE], step->candidates[ROLE_AFTER]).log_ratios;
    step->direction = range.direction;
    step->is_repeat = is_repeat;
    step->suspects = open.after - open.before;
    step->steps_left = MAX(count_halvings(step->suspects), 1);
    return take_step(search, step, error);
}

/* Returns the logarithm of the change over a stretch, signed so that the sought one is above 0. */
static double size_of(const Search *search, SearchRange range, Stretch stretch)
{
    if (stretch.before == stretch.after)
        return 0;
    const Estimate estimate = pool_rounds(search, line_at(range.line, stretch.before),
                                          line_at(range.line, stretch.after));
    return range.direction * estimate.log_ratios.mean;
}

static bool is_unusable(const Search *search, CandidateId candidate)
{
    FOR_EACH (const BisectStep, step, search->steps)
        if (step->broken == candidate)
            return true;
    return false;
}

bool search_has_measured(const Search *search, CandidateId candidate)
{
    FOR_EACH (const BisectStep, step, search->steps)
        for (Role role = 0; role < ROLE_COUNT; role++)
            if (!step->failure && step->candidates[role] == candidate)
                return true;
    return false;
}

/* Broken commits come in runs, so the next candidate lies as far as it can from the known ones. */
static int choose_place(const Search *search, const GArray *line, Stretch open)
{
    Stretch widest = {0, 1};
    for (int from = open.before, to = from + 1; to <= open.after; to++) {
        if (to < open.after && !is_unusable(search, line_at(line, to)))
            continue;
        if (to - from > widest.after - widest.before)
            widest = (Stretch){from, to};
        from = to;
    }
    return widest.after - widest.before > 1 ? (widest.before + widest.after) / 2 : NO_PLACE;
}

static Stretch open_stretch(const Side *sides, Stretch ends)
{
    Stretch open = {ends.before, ends.before};
    for (; sides[open.after] != SIDE_AFTER; open.after++)
        if (sides[open.after] == SIDE_BEFORE)
            open.before = open.after;
    return open;
}

static BisectFinding *add_finding(Search *search, SearchRange range, Stretch open,
                                  const BisectStep *confirmation)
{
    const BisectFinding finding = {.suspects = g_array_new(false, false, sizeof(CandidateId)),
                                   .confirmation = confirmation,
                                   .merge = range.merge,
                                   .open_branches = list_new(g_array_unref),
                                   .is_confirmed = step_found_change(confirmation),
                                   .is_opposite = range.direction != search->direction};
    g_array_append_vals(finding.suspects, &g_array_index(range.line, CandidateId, open.before),
                        open.after - open.before + 1);
    g_array_append_val(search->findings, finding);
    return &g_array_index(search->findings, BisectFinding, search->findings->len - 1);
}

static double size_found(const BisectStep *confirmation)
{
    return fabs(confirmation->estimate.log_ratios.mean);
}

/* Adds up the confirmed findings from `first` on that go in a direction. */
static double sum_findings(const Search *search, unsigned first, int direction)
{
    double sum = 0;
    for (unsigned i = first; i < search->findings->len; i++) {
        const BisectFinding *finding = &g_array_index(search->findings, BisectFinding, i);
        if (finding->is_confirmed &&
            direction * finding->confirmation->estimate.log_ratios.mean > 0)
            sum += size_found(finding->confirmation);
    }
    return sum;
}

/* Tells whether a branch's ends are shown to differ by less than half of what its merge brings. */
static bool clears_branch(const BisectStep *ends, const BisectStep *of_merge)
{
    const double furthest_pct =
        ends->direction > 0 ? ends->estimate.high_pct : ends->estimate.low_pct;
    return !ends->failure &&
           (ends->verdict == VERDICT_EQUIVALENT ||
            ends->direction * log1p(furthest_pct / 100) < size_found(of_merge) / 2);
}

/* Searches between the outermost commits of the branch that work. */
static bool search_branch(Search *search, SearchRange range, const BisectStep *of_merge,
                          bool *is_cleared, GError **error)
{
    *is_cleared = false;
    for (int cut = 0; cut <= MOST_BROKEN_ENDS && range.ends.before < range.ends.after; cut++) {
        const BisectStep *ends = compare(search, STEP_ENDS, range, range.ends, error);
        if (!ends)
            return false;
        if (ends->broken == NO_CANDIDATE) {
            *is_cleared = cut == 0 && clears_branch(ends, of_merge);
            return !step_found_change(ends) || search_range(search, range, range.ends, error);
        }
        if (ends->broken == ends->candidates[ROLE_BEFORE])
            range.ends.before++;
        else
            range.ends.after--;
    }
    return true;
}

/* A merge is itself the culprit only if each of its branches is shown to lack the change. */
static bool blame(Search *search, SearchRange range, Stretch open, const BisectStep *confirmation,
                  GError **error)
{
    const unsigned first = search->findings->len;
    CandidateId merge = NO_CANDIDATE;
    g_autoptr(GPtrArray) branches =
        open.after - open.before > 1
            ? g_ptr_array_new()
            : search->ops->branches(search, line_at(range.line, open.before),
                                    line_at(range.line, open.after), &merge, error);
    if (!branches)
        return false;
    g_autoptr(GPtrArray) uncleared = list_new(g_array_unref);
    FOR_EACH (GArray, line, branches) {
        const SearchRange branch = {line, merge, {0, (int)line->len - 1}, range.direction};
        bool is_cleared;
        if (!search_branch(search, branch, confirmation, &is_cleared, error))
            return false;
        if (!is_cleared)
            g_ptr_array_add(uncleared, g_array_ref(line));
    }
    if (sum_findings(search, first, range.direction) == 0)
        g_ptr_array_extend_and_steal(add_finding(search, range, open, confirmation)->open_branches,
                                     g_steal_pointer(&uncleared));
    return true;
}

static double whole_size(const Search *search)
{
    const BisectStep *first = search->steps->pdata[0];
    return fabs(pool_rounds(search, first->candidates[ROLE_BEFORE], first->candidates[ROLE_AFTER])
                    .log_ratios.mean);
}

/* Searches a stretch if a campaign of its own shows that its ends differ. */
static bool prove_and_search(Search *search, SearchRange range, GError **error)
{
    const BisectStep *ends = compare(search, STEP_ENDS, range, range.ends, error);
    return ends && (!step_found_change(ends) || search_range(search, range, range.ends, error));
}

/*
 * Blames a confirmed change, and searches the stretches before and after it while enough of the
 * range's change is unexplained. What is left goes the other way if, say, a commit was reverted.
 */
static bool explain(Search *search, SearchRange range, Stretch open, const BisectStep *confirmation,
                    GError **error)
{
    const unsigned first = search->findings->len;
    if (!blame(search, range, open, confirmation, error))
        return false;
    const unsigned end = search->findings->len;
    double left = size_of(search, range, range.ends) - size_found(confirmation);
    double least = fmax(LEAST_SHARE * whole_size(search), log1p(confirmation->margin_pct / 100));
    SearchRange rest = range;
    if (left < 0) {
        rest.direction = -range.direction;
        left = -left;
        /* A confirmation that stops early overstates its effect, which alone leaves such a rest. */
        least *= 2;
    }

    const Stretch rests[] = {{range.ends.before, open.before}, {open.after, range.ends.after}};
    const bool later_first = size_of(search, rest, rests[1]) > size_of(search, rest, rests[0]);
    for (int turn = 0; turn < 2 && left >= least; turn++) {
        const unsigned known = search->findings->len;
        rest.ends = rests[turn ^ later_first];
        if (size_of(search, rest, rest.ends) < least)
            continue;
        if (!prove_and_search(search, rest, error))
            return false;
        left -= fmax(size_of(search, rest, rest.ends), 0);
        const double taken_back = sum_findings(search, known, -range.direction);
        if (rest.ends.before == open.after && taken_back > 0 &&
            size_found(confirmation) - taken_back < whole_size(search) / 2)
            for (unsigned i = first; i < end; i++)
                g_array_index(search->findings, BisectFinding, i).is_undone = true;
    }
    return true;
}

static bool search_both_sides(Search *search, SearchRange range, Stretch open, int place,
                              GError **error)
{
    SearchRange earlier = range;
    SearchRange later = range;
    earlier.ends.after = later.ends.before = place;
    if (place == open.before || place == open.after)
        open = range.ends;
    return search_range(search, earlier, (Stretch){open.before, place}, error) &&
           search_range(search, later, (Stretch){place, open.after}, error);
}

/*
 * After a failed confirmation, one of the two neighbours was probably put on the wrong side. This
 * measures them again, and sets `changed` to the place of the first that comes out otherwise.
 */
static bool place_again(Search *search, SearchRange range, Stretch open, Side *sides, int *changed,
                        GError **error)
{
    const int places[] = {open.before, open.after};
    *changed = NO_PLACE;
    for (size_t i = 0; i < G_N_ELEMENTS(places) && *changed == NO_PLACE; i++) {
        const int place = places[i];
        if (place == range.ends.before || place == range.ends.after)
            continue;
        const BisectStep *step = place_candidate(search, range, place, open, true, error);
        if (!step)
            return false;
        if (step->side != SIDE_UNKNOWN && step->side != sides[place]) {
            sides[place] = step->side;
            *changed = place;
        }
    }
    return true;
}

/* `open` is the part of the range to which earlier steps have already narrowed the change. */
static bool search_range(Search *search, SearchRange range, Stretch open, GError **error)
{
    g_autofree Side *sides = g_new0(Side, range.line->len);
    sides[range.ends.before] = sides[open.before] = SIDE_BEFORE;
    sides[range.ends.after] = sides[open.after] = SIDE_AFTER;
    for (int confirmations = 0;; open = open_stretch(sides, range.ends)) {
        int place = choose_place(search, range.line, open);
        if (place != NO_PLACE) {
            const BisectStep *step = place_candidate(search, range, place, open, false, error);
            if (!step)
                return false;
            sides[place] = step->side;
        } else {
            const BisectStep *step = compare(search, STEP_CONFIRMATION, range, open, error);
            if (!step)
                return false;
            if (step_found_change(step))
                return explain(search, range, open, step, error);
            if (++confirmations < MOST_CONFIRMATIONS && !step->failure &&
                !place_again(search, range, open, sides, &place, error))
                return false;
            if (place == NO_PLACE) {
                add_finding(search, range, open, step);
                return true;
            }
        }
        if (sides[place] == SIDE_BETWEEN)
            return search_both_sides(search, range, open, place, error);
    }
}

Change change_of(const Estimate *estimate)
{
    return (Change){estimate->effect_pct, estimate->low_pct, estimate->high_pct};
}

/* Adds a change `times` times to another that was measured apart from it. */
static Change combine(Change change, int times, Change other)
{
    const double own = log1p(change.effect_pct / 100);
    const double added = log1p(other.effect_pct / 100);
    const double mean = own + times * added;
    const double half_width =
        hypot(log1p(change.high_pct / 100) - own, log1p(other.high_pct / 100) - added);
    return (Change){100 * expm1(mean), 100 * expm1(mean - half_width),
                    100 * expm1(mean + half_width)};
}

/* A candidate that never ran beside the good end is reached through one that did. */
static void add_level(Search *search, int place, CandidateId candidate)
{
    for (unsigned i = 0; i < search->levels->len; i++) {
        const Level *known = &g_array_index(search->levels, Level, i);
        const Estimate estimate = pool_rounds(search, known->candidate, candidate);
        if (estimate.log_ratios.n > 0) {
            const Level level = {place, candidate, combine(known->change, 1, change_of(&estimate))};
            g_array_append_val(search->levels, level);
            return;
        }
    }
}

static void summarize(Search *search, const GArray *line)
{
    const Estimate whole = pool_rounds(search, line_at(line, 0), line_at(line, line->len - 1));
    search->whole = search->left = change_of(&whole);
    FOR_EACH_VALUE (BisectFinding, finding, search->findings) {
        const Estimate *estimate = &finding->confirmation->estimate;
        finding->share_pct = 100 * estimate->log_ratios.mean / whole.log_ratios.mean;
        if (finding->is_confirmed)
            search->left = combine(search->left, -1, change_of(estimate));
    }
    g_array_append_vals(search->levels, &((Level){.candidate = line_at(line, 0)}), 1);
    for (unsigned place = 1; place < line->len; place++)
        add_level(search, (int)place, line_at(line, place));
}

static void finding_clear(BisectFinding *finding)
{
    g_array_unref(finding->suspects);
    g_ptr_array_unref(finding->open_branches);
}

bool search_run(Search *search, const GArray *line, GError **error)
{
    *search = (Search){.ops = search->ops,
                       .steps = list_new(step_free),
                       .findings = g_array_new(false, false, sizeof(BisectFinding)),
                       .levels = g_array_new(false, false, sizeof(Level)),
                       .whole = {NAN, NAN, NAN},
                       .left = {NAN, NAN, NAN}};
    g_array_set_clear_func(search->findings, (GDestroyNotify)finding_clear);
    SearchRange range = {line, NO_CANDIDATE, {0, (int)line->len - 1}, 0};
    const BisectStep *ends = compare(search, STEP_ENDS, range, range.ends, error);
    if (!ends)
        return false;
    if (step_found_change(ends))
        search->direction = range.direction = ends->estimate.log_ratios.mean > 0 ? 1 : -1;
    search->is_finished = !search->direction || search_range(search, range, range.ends, error);
    summarize(search, line);
    return search->is_finished;
}

void search_clear(Search *search)
{
    g_clear_pointer(&search->steps, g_ptr_array_unref);
    g_clear_pointer(&search->findings, g_array_unref);
    g_clear_pointer(&search->levels, g_array_unref);
}

bool finding_is_cause(const BisectFinding *finding)
{
    return finding->is_confirmed && !finding->is_opposite && !finding->is_undone;
}

bool finding_has_one_suspect(const BisectFinding *finding)
{
    return finding->suspects->len == 2 && finding->open_branches->len == 0;
}

bool finding_is_culprit(const BisectFinding *finding)
{
    return finding_is_cause(finding) && finding_has_one_suspect(finding);
}
