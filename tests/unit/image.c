#include "image/apt.h"
#include "suite.h"

TEST(image, the_mirror_is_debians_main_archive)
{
    g_autofree char *mirror = apt_mirror_among("Vendor|Vendor|http://vendor.example/apt/\n"
                                               "Debian|Debian-Security|http://security.example/\n"
                                               "Debian|Debian|http://mirror.example/debian/\n");
    g_assert_cmpstr(mirror, ==, "http://mirror.example/debian/");
}

TEST(image, another_distribution_gives_no_mirror)
{
    g_assert_null(apt_mirror_among("Ubuntu|Ubuntu|http://mirror.example/ubuntu/\n"));
    g_assert_null(apt_mirror_among(""));
}

TEST(image, proxies_and_date_checks_are_inherited_but_not_lax_signatures)
{
    g_autofree char *settings = apt_settings_among("Acquire::AllowInsecureRepositories \"1\";\n"
                                                   "Acquire::http::Proxy \"http://p.example\";\n"
                                                   "Acquire::https::Proxy \"\";\n"
                                                   "Acquire::Check-Date \"false\";\n");
    g_assert_cmpstr(settings, ==,
                    "Acquire::http::Proxy \"http://p.example\";\nAcquire::Check-Date \"false\";\n");
}
