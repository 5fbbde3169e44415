#include "results/results_folder.h"
