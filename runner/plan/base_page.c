/*
 * Finds the size of a variant's base pages. Planning comes before any image, so it may have to
 * guess. Where the kernel's name gives no size, a guess refuses nothing that another size would
 * allow. Preparation brings the truth.
 */
#include "base/file.h"
#include "base/text.h"
#include "plan/resolve.h"

/* The checks that a variant passes with some size of base pages, in the order they are made. */
typedef enum {
    FITS_NOTHING,
    FITS_CMDLINE,
    FITS_SETTINGS,
    FITS_TARGET,
} Fit;

/* Distributions name such kernels as in linux-image-arm64-16k and linux-image-generic-64k. */
static const PageSizes *guess_from_name(const Platform *platform, const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    g_autoptr(GPtrArray) choices = page_sizes_choices(usual_page_sizes(platform));
    FOR_EACH (const PageSizes, sizes, choices) {
        g_autofree char *mark = g_strconcat("-", format_integer(sizes->base_kb).text, "k", NULL);
        if (strstr(name, mark))
            return sizes;
    }
    return usual_page_sizes(platform);
}

void variant_expect_kernel(Variant *variant, const KernelChoice *kernel)
{
    const Platform *platform = variant->platform;
    g_autofree char *built =
        kernel->kind == KERNEL_TREE ? path_join(kernel->source, platform->tree_image) : NULL;
    const PageSizes *known = built ? page_sizes_of_kernel(platform, built, NULL) : NULL;
    /* In a request to apt, a suite may follow the name after a slash. */
    g_autofree char *name = g_strdup(kernel->source ?: "");
    if (kernel->kind == KERNEL_PACKAGE)
        name[strcspn(name, "/")] = '\0';
    variant->page_sizes = known ?: guess_from_name(platform, name);
    variant->base_page_is_guess = !known && base_page_varies(platform);
}

static bool has_sound_cmdline(const Variant *variant, GError **error)
{
    g_autoptr(Mistakes) mistakes = mistakes_new();
    variant_check_cmdline(variant, mistakes);
    return mistakes_report(mistakes, error);
}

static Fit find_fit(Variant *variant, Fit enough, GError **error)
{
    if (!has_sound_cmdline(variant, error))
        return FITS_NOTHING;
    if (enough == FITS_CMDLINE || !variant_resolve(variant, error))
        return FITS_CMDLINE;
    const TargetKind *kind = variant->target_kind;
    return !kind->check_variant || kind->check_variant(variant, error) ? FITS_TARGET
                                                                       : FITS_SETTINGS;
}

char *variant_revise_guess(Variant *variant, bool is_flawed)
{
    /* An unusual size is in the kernel's name, and a refusal now saves the build of an image. */
    if (!variant->base_page_is_guess || variant->page_sizes != usual_page_sizes(variant->platform))
        return NULL;
    const Fit enough = is_flawed ? FITS_CMDLINE : FITS_TARGET;
    const PageSizes *guess = variant->page_sizes;
    const PageSizes *best = guess;
    Fit best_fit = FITS_NOTHING;
    g_autoptr(GError) obstacle = NULL;
    g_autoptr(GPtrArray) choices = page_sizes_choices(guess);
    FOR_EACH (const PageSizes, sizes, choices) {
        variant->page_sizes = sizes;
        const Fit fit = find_fit(variant, enough, sizes == guess ? &obstacle : NULL);
        if (fit > best_fit) {
            best = sizes;
            best_fit = fit;
        }
    }
    variant->page_sizes = best;
    if (!obstacle || best == guess)
        return NULL;
    return g_strdup_printf("%s is planned for a kernel with %s base pages, and is refused if its "
                           "kernel turns out to have those of %s: %.*s",
                           variant->name, format_size(best->base_kb * KIB).text,
                           format_size(guess->base_kb * KIB).text,
                           (int)strcspn(obstacle->message, "\n"), obstacle->message);
}

bool variant_set_page_sizes(Variant *variant, const PageSizes *sizes, GError **error)
{
    variant->page_sizes = sizes;
    variant->base_page_is_guess = false;
    return has_sound_cmdline(variant, error) && variant_resolve(variant, error);
}
