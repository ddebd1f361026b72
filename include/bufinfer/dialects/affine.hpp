// The whole `affine` dialect. Its parts are in the folder of that name.
#pragma once

#include "bufinfer/dialects/affine/core.hpp"
