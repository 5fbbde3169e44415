#include "suite.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "base/units.h"
#include "target/vm/disk.h"

TEST(page_cache, a_file_leaves_memory_unless_it_lives_there)
{
    g_autofree char *text = g_strnfill(4 * MIB, 'x');
    g_autofree char *path = scratch_file("disk", text);
    struct statfs filesystem;
    g_assert_cmpint(statfs(path, &filesystem), ==, 0);
    if (filesystem.f_type != TMPFS_MAGIC && filesystem.f_type != EXT4_SUPER_MAGIC) {
        g_test_skip("the temporary folder is on neither ext4 nor tmpfs");
        return;
    }
    int64_t cached_bytes = 0;
    g_assert_true(page_cache_evict(path, &cached_bytes, NULL));
    g_assert_cmpint(cached_bytes < MIB, ==, filesystem.f_type == EXT4_SUPER_MAGIC);
}
