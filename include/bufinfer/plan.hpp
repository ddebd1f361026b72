// The planner for any IR: describe a program, plan its buffers, and check or print the plan. It
// needs nothing of the mini-IR.
#pragma once

#include "bufinfer/plan/check/check.hpp"
#include "bufinfer/plan/planner.hpp"
#include "bufinfer/plan/print.hpp"
#include "bufinfer/plan/strided_view.hpp"
