#include "base/carried.h"

#include "base/asset.h"

static const struct {
    const char *file;
    const char *title;
} programs[CARRIED_COUNT] = {
    [CARRIED_PRELOAD_LIBRARY] = {"preload/shm.so", "preload library"},
    [CARRIED_CLIENT_CLOCK] = {"slices/client_clock.so", "clock for pgbench"},
    [CARRIED_SLICER] = {"slices/slicer", "slicer"},
    [CARRIED_STOPWATCH] = {"stopwatch/stopwatch", "stopwatch"},
    [CARRIED_EMULATION_LIBRARY] = {"postgres/emulate.so", "emulation library"},
};

static char *asset_of(CarriedProgram program, const Platform *platform)
{
    return g_build_filename("carried", platform->machine, programs[program].file, NULL);
}

bool carried_check(CarriedProgram program, const Platform *platform, const char *user,
                   GError **error)
{
    g_autofree char *asset = asset_of(program, platform);
    return asset_exists(asset) ||
           fail(error, ERROR_NOT_READY,
                "%s needs labrun's %s for %s, but labrun was built without a compiler for %s" HINT
                "install %s-gcc and its C library (Debian's crossbuild-essential-%s has both), and "
                "build labrun again",
                user, programs[program].title, platform->title, platform->title, platform->triplet,
                platform->name);
}

GBytes *carried_bytes(CarriedProgram program, const Platform *platform)
{
    g_autofree char *asset = asset_of(program, platform);
    return asset_bytes(asset);
}
