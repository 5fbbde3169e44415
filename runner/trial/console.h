#include "trial/fault.h"
