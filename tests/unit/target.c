#include "base/process.h"
#include "suite.h"
#include "target/vm/hypervisor.h"

TEST(target, template_escapes_each_value)
{
    g_autofree char *xml = template_fill("<a b=\"{{path}}\">{{text}}{{text}}</a>",
                                         ARGV("text", "<&>", "path", "it's \"x\""));
    g_assert_cmpstr(xml, ==, "<a b=\"it&apos;s &quot;x&quot;\">&lt;&amp;&gt;&lt;&amp;&gt;</a>");
}

TEST(target, template_does_not_expand_names_inside_values)
{
    g_autofree char *text = template_fill("{{a}} {{b}}", ARGV("a", "{{b}}", "b", "\\1"));
    g_assert_cmpstr(text, ==, "{{b}} \\1");
}
