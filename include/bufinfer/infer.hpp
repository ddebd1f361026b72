// The inference engine alone, for compilers that bring their own IR.
#pragma once

#include "bufinfer/infer/copies.hpp"
#include "bufinfer/infer/engine.hpp"
#include "bufinfer/version.hpp"
