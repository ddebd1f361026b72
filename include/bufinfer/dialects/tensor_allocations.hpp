// Another name for `tensor.hpp`, which programs written for version 0.1 include.
#pragma once

#include "bufinfer/dialects/tensor.hpp"
