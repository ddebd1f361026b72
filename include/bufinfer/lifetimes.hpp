// The planner of `plan.hpp`, and its optional layer that says when each buffer is freed. It needs
// nothing of the mini-IR.
#pragma once

#include "bufinfer/plan.hpp"
#include "bufinfer/plan/check/lifetimes.hpp"
#include "bufinfer/plan/lifetimes/planner.hpp"
#include "bufinfer/plan/lifetimes/svg.hpp"
