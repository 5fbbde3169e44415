/* A trial's record of its machine, and its proof of where the server runs. */
#pragma once

#include "trial/trial_state.h"

/* With the facts of a boot in which no server has started yet. */
bool machine_record_boot(Trial *trial, const Facts *facts, GError **error);
/* Records it if another campaign is on the controller now. */
void machine_note_other_campaign(const Trial *trial);
/* The segment's nodes, the server's CPUs and the data's filesystem, which it also records. */
void machine_prove_server(const Trial *trial, const Facts *facts, GPtrArray *proof);
/* With the facts that follow a measurement. Proves the same again. */
void machine_record_measurement(const Trial *trial, const Facts *facts,
                                MeasurementRecord *measurement);
