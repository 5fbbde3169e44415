#include "config/recipe.h"

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "image/image_lock.h"
#include "matrix_fixture.h"
#include "suite.h"

#define PLAIN "suite: bookworm\npostgres: 15\n"
#define SHA256 "0123456789abcdef0123456789ABCDEF0123456789abcdef0123456789abcdef"
#define WITH_PARTS                                                                                 \
    PLAIN "kernel: part.deb\nscript: part\nfiles: {/etc/motd: part}\n"                             \
          "sources: {mine: {url: 'http://127.0.0.1/apt', suite: extra, key: part}}\n"

static Recipe *recipe_of(const char *text, GError **error)
{
    g_autofree char *path = scratch_file("mine.yaml", text);
    return recipe_load(path, error);
}

static char *hash_with_parts(const char *contents)
{
    g_free(scratch_file("part", contents));
    g_free(scratch_file("part.deb", "!<arch>\ndebian-binary"));
    g_autoptr(Recipe) recipe = recipe_of(WITH_PARTS, NULL);
    g_autoptr(Recipe) copy = recipe_copy(recipe);
    g_autofree char *of_copy = recipe_sha256(copy);
    char *sha256 = recipe_sha256(recipe);
    g_assert_cmpstr(sha256, ==, of_copy);
    return sha256;
}

TEST(recipe, its_hash_follows_the_contents_of_its_files)
{
    g_autofree char *first = hash_with_parts("one");
    g_autofree char *second = hash_with_parts("two");
    g_assert_cmpstr(first, !=, second);
}

TEST(recipe, a_saved_matrix_has_it_whole)
{
    g_autofree char *original = hash_with_parts("one");
    g_autofree char *part = scratch_file("part", "one");
    g_autofree char *scratch = g_path_get_dirname(part);
    g_autofree char *folder = path_join(scratch, "saved");
    g_autoptr(Matrix) matrix = matrix_of("factors: {os: {a: {image: mine.yaml}}}", NULL, NULL);
    g_assert_true(matrix_save(matrix, folder, NULL));
    g_assert_true(tree_remove(part, NULL));

    g_autofree char *path = path_join(folder, "inputs", "mine.yaml");
    g_autoptr(Recipe) saved = recipe_load(path, NULL);
    g_assert_nonnull(saved);
    g_autofree char *sha256 = recipe_sha256(saved);
    g_assert_cmpstr(sha256, ==, original);
}

TEST(recipe, a_suite_after_a_slash_comes_from_the_mirror_unless_a_source_has_it)
{
    g_free(hash_with_parts("one"));
    g_autoptr(Recipe) recipe =
        recipe_of(WITH_PARTS "suites: [b1]\npackages: [aa/extra, bb/b2, cc/bookworm, dd=1]", NULL);
    g_autoptr(GPtrArray) suites = recipe_more_suites(recipe);
    g_autofree char *joined = strings_join(suites, " ");
    g_assert_cmpstr(joined, ==, "b1 b2");
}

TEST(recipe, unlisted_packages_count_for_its_hash)
{
    g_autoptr(Recipe) plain = recipe_of(PLAIN, NULL);
    g_autoptr(Recipe) recipe =
        recipe_of(PLAIN "unlisted: {pool/main/a/aa/aa+b_1.0~c_all.deb: " SHA256 "}", NULL);
    g_autoptr(Recipe) copy = recipe_copy(recipe);
    g_autofree char *of_plain = recipe_sha256(plain);
    g_autofree char *of_recipe = recipe_sha256(recipe);
    g_autofree char *of_copy = recipe_sha256(copy);
    g_assert_cmpstr(of_recipe, !=, of_plain);
    g_assert_cmpstr(of_recipe, ==, of_copy);
}

TEST(recipe, a_kernel_has_several_packages_but_not_the_headers_for_programs)
{
    for (const char *const *name =
             ARGV("linux-image-amd64", "linux-binary-7.0.4+deb13-amd64", "linux-modules-arm64",
                  "linux-base", "linux-base-7.0.4+deb13-amd64");
         *name; name++)
        g_assert_true(is_kernel_package(*name));
    g_assert_false(is_kernel_package("linux-libc-dev"));
    g_assert_false(is_kernel_package("linux-perf"));
}

TEST(recipe, refuses_what_would_waive_a_signature_or_leave_the_image)
{
    static const char *const cases[][2] = {
        {PLAIN "sources: {a: {url: 'http://127.0.0.1/'}}", "*:3: the source a lacks `key`*"},
        {PLAIN "sources: {a: {url: '[trusted=yes] http://127.0.0.1/', key: mine.yaml}}",
         "*:3: url: apt cannot take*"},
        {PLAIN "files: {/etc/../../x: mine.yaml}", "*:3: files: *not the full path*"},
        {PLAIN "unlisted: {pool/../aa_1_all.deb: " SHA256 "}", "*:3: unlisted: *not the path*"},
        {PLAIN "unlisted: {pool/aa_1_all.deb: 12ab}", "*:3: unlisted: *not a SHA-256*"},
        {PLAIN "script: absent", "*:3: script: *not a file that can be read*"},
        {PLAIN "packages: [--force-yes]", "*:3: packages: *"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(recipe_of(cases[i][0], &error));
        assert_bad_input(error, cases[i][1]);
    }
}

TEST(lock, version_gaps_leave_out_kernels)
{
    const char *const format = "{s:[{s:s, s:s}, {s:s, s:s}]}";
    g_autoptr(json_t) older = json_pack(format, "packages", "name", "libc6", "version", "1", "name",
                                        "linux-base", "version", "1");
    g_autoptr(json_t) newer = json_pack(format, "packages", "name", "libc6", "version", "2", "name",
                                        "linux-base", "version", "2");
    g_autofree char *gaps = lock_version_gaps(older, newer);
    g_assert_cmpstr(gaps, ==, "libc6 (1 and 2)");
    g_assert_null(lock_version_gaps(older, older));
}
