/*
 * Preloaded into every program of a toolchain for another architecture. It starts the target's
 * programs under QEMU, as binfmt_misc would, and gives the target's name as that of the machine.
 *
 * A build there is thus a native one to configure, meson and PGXS. When they know that they
 * cross-compile, they guess what they would otherwise test: configure then drops
 * --export-dynamic, without which the server can load no module.
 *
 * Its functions may run after vfork(), so they keep what they need on the stack.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

/* toolchain.sh makes this a link to qemu-MACHINE. */
#define EMULATOR "/usr/bin/emulator"
#define EMULATOR_PREFIX "qemu-"

/* Returns the arguments with which the emulator runs a program. */
#define EMULATED(path, argv) fill_arguments(alloca(size_of_arguments(argv)), path, argv)

/* The next definition of a function, which is the C library's. */
#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool is_program(const char *path)
{
    struct statx file;
    return statx(AT_FDCWD, path, 0, STATX_TYPE, &file) == 0 && S_ISREG(file.stx_mode) &&
           access(path, X_OK) == 0;
}

static Elf64_Half machine_of(const char *path)
{
    const int fd = is_program(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return EM_NONE;
    Elf64_Ehdr header;
    const bool is_elf = read(fd, &header, sizeof header) == sizeof header &&
                        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_elf ? header.e_machine : EM_NONE;
}

static bool needs_emulator(const char *path)
{
    const Elf64_Half machine = machine_of(path);
    return machine != EM_NONE && machine != machine_of(EMULATOR);
}

static size_t size_of_arguments(char *const argv[])
{
    size_t count = 0;
    while (argv[count])
        count++;
    return (count + 5) * sizeof *argv;
}

static char *const *fill_arguments(const char **arguments, const char *path, char *const argv[])
{
    const char **next = arguments;
    *next++ = EMULATOR;
    *next++ = "-0";
    *next++ = *argv ? *argv++ : path;
    *next++ = path;
    while (*argv)
        *next++ = *argv++;
    *next = NULL;
    return (char *const *)arguments;
}

/* Returns the program that execvp() would run, which may be in `found`, or "" if there is none. */
static const char *search_path(const char *name, char found[PATH_MAX])
{
    if (strchr(name, '/'))
        return name;
    for (const char *folder = getenv("PATH"); folder;) {
        const int length = (int)strcspn(folder, ":");
        snprintf(found, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_program(found))
            return found;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return "";
}

/* libc's parameter names are reserved. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

int execve(const char *path, char *const argv[], char *const environment[])
{
    if (needs_emulator(path))
        return (int)syscall(SYS_execve, EMULATOR, EMULATED(path, argv), environment);
    return (int)syscall(SYS_execve, path, argv, environment);
}

int execv(const char *path, char *const argv[])
{
    return execve(path, argv, environ);
}

int execvp(const char *name, char *const argv[])
{
    char found[PATH_MAX];
    const char *path = search_path(name, found);
    return needs_emulator(path) ? execv(path, argv) : execvpe(name, argv, environ);
}

int posix_spawn(pid_t *id, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
    if (needs_emulator(path))
        return REAL(posix_spawn)(id, EMULATOR, actions, attributes, EMULATED(path, argv),
                                 environment);
    return REAL(posix_spawn)(id, path, actions, attributes, argv, environment);
}

int posix_spawnp(pid_t *id, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const environment[])
{
    char found[PATH_MAX];
    const char *path = search_path(name, found);
    if (needs_emulator(path))
        return posix_spawn(id, path, actions, attributes, argv, environment);
    return REAL(posix_spawnp)(id, name, actions, attributes, argv, environment);
}

int uname(struct utsname *system)
{
    char emulator[sizeof system->machine] = "";
    if (syscall(SYS_uname, system) != 0 || readlink(EMULATOR, emulator, sizeof emulator - 1) < 0)
        return -1;
    snprintf(system->machine, sizeof system->machine, "%s", emulator + strlen(EMULATOR_PREFIX));
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
