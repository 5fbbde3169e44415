#include "analysis/pairing.h"
