/* With this machine's own kernel, signed anew by the real sbsign, and made-up EFI variables. */
#include "host/secure_boot.h"

#include "accel/controller_kernel.h"
#include "base/asset.h"
#include "base/file.h"
#include "suite.h"

#define DB "efivars/db-d719b2cb-3d3a-4596-a3bc-dad00e67656f"
#define DBX "efivars/dbx-d719b2cb-3d3a-4596-a3bc-dad00e67656f"
#define MOK "mok-variables/MokListRT"

/* `list TYPE FILE` prints an EFI_SIGNATURE_LIST of one entry, and `variable` puts flags first. */
#define FUNCTIONS                                                                                  \
    "le32() { printf %08X $1 | sed -E 's/(..)(..)(..)(..)/\\4\\3\\2\\1/'; }\n"                     \
    "list() { size=$(($(wc -c <$2) + 16))\n"                                                       \
    "  printf $1$(le32 $((size + 28)))$(le32 0)$(le32 $size)%032d 0 | basenc -d --base16\n"        \
    "  cat $2; }\n"                                                                                \
    "variable() { printf '\\47\\0\\0\\0'; cat; }\n"                                                \
    "x509=A159C0A5E494A74A87B5AB155C2BF072 sha256=2616C4C14C509240ACA941F936934328\n"

static void run_at_home(const char *script, const char *argument)
{
    g_autofree char *whole = g_strconcat(FUNCTIONS, script, NULL);
    const Command command = {
        .argv = ARGV("env", "--chdir", g_get_home_dir(), "sh", "-ec", whole, "sh", argument)};
    g_autoptr(GError) error = NULL;
    process_run(&command, 120, &error);
    g_assert_no_error(error);
}

/* The variables are made by `script`. `pattern` is NULL for a kernel that must pass. */
static void assert_judged(const char *script, const char *kernel, const char *pattern)
{
    run_at_home("rm -f efivars/* mok-variables/*", NULL);
    run_at_home(script, NULL);
    const Command read = {.argv = SCRIPT("runner/host/secure-boot-keys.sh", g_get_home_dir())};
    g_autofree char *keys = process_read(&read, 60, NULL);
    g_autofree char *path = path_join(g_get_home_dir(), kernel);
    g_autoptr(GError) error = NULL;
    secure_boot_judge(keys, path, &error);
    if (pattern ? !error || !g_pattern_match_simple(pattern, error->message) : error != NULL)
        g_test_fail_printf("%s by %s: %s", kernel, script, error ? error->message : "passed");
}

TEST(secure_boot, a_kernel_needs_a_trusted_signature_that_is_not_revoked)
{
    g_autoptr(ControllerKernel) kernel = controller_kernel_find(NULL);
    g_assert_nonnull(kernel);
    g_free(scratch_file(DB, ""));
    g_free(scratch_file(MOK, ""));
    run_at_home("for name in ours theirs; do\n"
                "  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=$name -keyout $name.key"
                "    -out $name.pem\n"
                "  openssl x509 -in $name.pem -outform der -out $name\n"
                "done\n"
                "cp \"$1\" unsigned; while sbattach --remove unsigned; do :; done\n"
                "sbsign --key ours.key --cert ours.pem --output signed unsigned\n"
                "sbattach --detach signature signed\n"
                "openssl asn1parse -inform der -in signature |"
                "  sed -n 's/.*l=  32 .*HEX DUMP.://p' | head -n 1 | basenc -d --base16 >hash\n"
                "head -c 32 /dev/zero >zeros\n"
                "cp signed changed; printf x | dd of=changed bs=1 seek=100000 conv=notrunc\n",
                kernel->image);

    const char *untrusted = "no key*mokutil --import*";
    const char *in_db = "{ list $x509 theirs; list $x509 ours; } | variable >" DB;
    assert_judged(in_db, "signed", NULL);
    assert_judged(in_db, "unsigned", untrusted);
    assert_judged(in_db, "changed", untrusted);
    assert_judged("list $x509 theirs | variable >" DB, "signed", untrusted);
    assert_judged("list $x509 ours | head -c 100 >" MOK, "signed", untrusted);

#define IN_MOK "list $x509 ours >" MOK "\n"
    assert_judged(IN_MOK "list $sha256 zeros | variable >" DBX, "signed", NULL);
    assert_judged(IN_MOK "list $sha256 hash | variable >" DBX, "signed", "*revoked*");
    assert_judged(IN_MOK "list $x509 ours | variable >" DBX, "signed", "*revoked*");
}
