// All that the ops of several dialects share, for those who define ops of their own.
#pragma once

#include "bufinfer/dialects/families/common.hpp"
#include "bufinfer/dialects/families/elementwise.hpp"
#include "bufinfer/dialects/families/memory_hints.hpp"
#include "bufinfer/dialects/families/stateful_op.hpp"
#include "bufinfer/dialects/families/views.hpp"
