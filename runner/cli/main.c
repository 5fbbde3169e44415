/* The entry point: finds the command that was named, and turns its error into an exit code. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/message.h"
#include "base/text.h"
#include "base/wait.h"
#include "cli/cli.h"

static const struct {
    const char *name; /* one word or two */
    const char *summary;
    ExitCode (*run)(char *const *arguments, GError **error);
} commands[] = {
    {"run", "boot each variant of a matrix, measure it, and report", command_run},
    {"init", "write a starter matrix for a question of your own", command_init},
    {"shell", "boot one variant with PostgreSQL running, and look around", command_shell},
    {"resume", "finish a campaign that was interrupted or killed", command_resume},
    {"extend", "add rounds to a finished campaign, until it has a verdict", command_extend},
    {"merge", "join the shards of one campaign", command_merge},
    {"report", "print the report of a results folder", command_report},
    {"compare", "judge pgbench output or numbers that you already have", command_compare},
    {"bisect", "find the commit that changed a workload's speed", command_bisect},
    {"history", "line up nightly campaigns, and find where the level changed", command_history},
    {"cmdline check", "say what the kernel will make of a cmdline", command_cmdline_check},
    {"image build", "build a guest image from a recipe", command_image_build},
    {"image list", "list the recipes, and the images in the cache", command_image_list},
    {"host add", "declare a machine that labrun may reboot", command_host_add},
    {"host check", "say what would work on a host; change nothing", command_host_check},
    {"host restore", "undo what a killed campaign changed on a host", command_host_restore},
    {"doctor", "say what this machine lacks, and how to fix it", command_doctor},
    {"clean", "remove leftovers and unused cache entries, never results", command_clean},
};

static void print_help(void)
{
    puts("labrun compares PostgreSQL's speed across kernel and memory configurations.\n\n"
         "usage: labrun COMMAND [OPTIONS]\n"
         "       labrun --matrix NAME|FILE [OPTIONS]   the same as `labrun run ...`\n"
         "       labrun --vary NAME=A,B [OPTIONS]      the same, with no file\n"
         "       labrun --host NAME [OPTIONS]          the same, on a declared host\n"
         "       labrun --help | --version\n\n"
         "commands:");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        printf("  %-15s%s\n", commands[i].name, commands[i].summary);
    puts("\n`labrun COMMAND --help` lists a command's options.\n"
         "For a first run of about two minutes: labrun --matrix smoke");
}

static bool asks_for_help(const char *word)
{
    return streq(word, "--help") || streq(word, "-h");
}

static ExitCode run_named_command(char *const *words, GError **error)
{
    g_autofree char *two_words = g_strjoin(" ", words[0], words[1], NULL);
    g_autoptr(GPtrArray) names = list_new(g_free);
    const char *meant = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *name = commands[i].name;
        if (streq(name, words[0]))
            return commands[i].run(words, error);
        if (streq(name, two_words))
            return commands[i].run(words + 1, error);
        if (!meant && g_str_has_prefix(name, words[0]) && name[strlen(words[0])] == ' ') {
            if (asks_for_help(words[1]))
                return commands[i].run(words, error);
            meant = name;
        }
        strings_add_all(names, name, NULL);
    }

    if (!meant)
        meant = closest_word(two_words, names);
    g_autofree char *hint = suggestion(meant ? meant : words[0], names, "commands");
    error_set(error, ERROR_INPUT, "there is no command \"%s\"" HINT "%s",
              meant ? two_words : words[0], hint);
    return EXIT_BAD_INPUT;
}

static ExitCode dispatch(int argc, char *const *argv, GError **error)
{
    if (argc < 2 || asks_for_help(argv[1]) || streq(argv[1], "help")) {
        print_help();
        return EXIT_DONE;
    }
    if (streq(argv[1], "--version")) {
        puts("labrun " LABRUN_VERSION);
        return EXIT_DONE;
    }
    return argv[1][0] == '-' ? command_run(argv, error) : run_named_command(argv + 1, error);
}

/* A result that was cut short, as on a full disk, must not pass for a whole one. */
static void check_stdout(void)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("labrun: cannot write to standard output");
        _exit(EXIT_NOT_READY);
    }
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* only characters: numbers must keep their decimal point */
    g_log_writer_default_set_use_stderr(true); /* G_MESSAGES_DEBUG must not spoil a result */
    interrupt_catch_signals();
    atexit(check_stdout);

    g_autoptr(GError) error = NULL;
    const ExitCode code = dispatch(argc, argv, &error);
    progress_clear();
    if (error)
        say_error(error);
    if (interrupt_signal())
        return 128 + interrupt_signal();
    if (error)
        return error_is(error, ERROR_INPUT) ? EXIT_BAD_INPUT : EXIT_NOT_READY;
    return code;
}
