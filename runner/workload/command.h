/*
 * The driver that runs a shell command of the user's, and reads its figures by pattern.
 *
 * command.c runs it, and command_output.c reads what it printed.
 */
#pragma once

#include "config/workload_command.h"
#include "workload/driver.h"

/*
 * Runs the workload's setup command against a new cluster. Fails with ERROR_INPUT if that command
 * does.
 */
bool command_load_data(const Server *server, const Workload *workload, int scale, GError **error);

/*
 * Reads a figure from standard output or, if the pattern matches nothing there, from standard
 * error. Fails with the cause, the output that shows it, and a hint.
 */
bool command_read_figure(const MetricPattern *pattern, const Output *output, double *figure,
                         GError **error);
/* Appends the end of both outputs to `error`. Returns false. */
bool command_quote_output(const Output *output, GError **error);
