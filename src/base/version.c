#include "tma1/base/version.h"

const char tma1_version[] = TMA1_VERSION;
