// The heavy parts of the library, for programs that define `BUFINFER_COMPILED`. A header-only
// program does not need this file.
#ifndef BUFINFER_COMPILED
#define BUFINFER_COMPILED
#endif
#define BUFINFER_DEFINITIONS 1

#include "bufinfer/bufinfer.hpp"
#include "bufinfer/lifetimes.hpp"

template class bufinfer::Engine<bufinfer::ModuleAdaptor>;
template class bufinfer::Engine<bufinfer::ModuleAdaptor, bufinfer::AnyJoin>;
template class bufinfer::ModuleEngine<>;
