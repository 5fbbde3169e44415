#include "config/matrix.h"
