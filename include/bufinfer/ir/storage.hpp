// The flat tables that hold a module. Users reach them through the handles of `handles.hpp`.
#pragma once

#include "bufinfer/ir/op_definition.hpp"
#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/support/id.hpp"
#include "bufinfer/support/shared.hpp"
#include "bufinfer/support/side_table.hpp"
#include "bufinfer/support/source.hpp"
#include "bufinfer/support/vector.hpp"
#include "bufinfer/types/context.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

namespace bufinfer {

class Block;
class Region;
using ValueId = Id<Value>;
using OpId = Id<Op>;
using BlockId = Id<Block>;
using RegionId = Id<Region>;

namespace detail {

/// A name or a position: an offset into the source text or, from here up, into the module's own
/// `names` or `locations`.
inline constexpr std::uint32_t kNotInSource = 1U << 31U;

/// A name without its `%` or `^`.
struct Name {
  std::uint32_t offset = kNone;
  std::uint32_t size = 0;
  std::uint32_t member = kNone; ///< The `1` of `%r#1`.
};

// NOLINTNEXTLINE(performance-enum-size): it shares a word with `ValueData::index`.
enum class ValueKind : std::uint32_t { Result, Argument, Port };

struct ValueData {
  Type type{};
  std::uint32_t owner = kNone; ///< An op, or the block of an argument.
  std::uint32_t index : 30 = 0;
  ValueKind kind : 2 = ValueKind::Result;
};

inline constexpr OpDefinition kNullOp{.name = "<<null>>", .traits = kUnknown};

struct OpData {
  const OpDefinition *definition = &kNullOp;
  Attribute properties{};
  Attribute attributes{};
  /// In `Storage::lists`: its operands, successors, regions and ends of operand groups.
  std::uint32_t list = 0;
  std::uint32_t numOperands = 0;
  std::uint32_t numSuccessors = 0;
  std::uint32_t numRegions : 30 = 0;
  /// The ends are left out where the signature implies them, or all groups of open size are empty.
  bool hasGroupEnds : 1 = false;
  bool generic : 1 = false; ///< It was read in generic form, and is printed so.
  std::uint32_t firstResult = 0;
  std::uint32_t numResults = 0;
  BlockId block{};
  OpId next{};
  std::uint32_t position = kNone;
};

struct BlockData {
  RegionId region{};
  BlockId next{};
  OpId first{};
  OpId last{};
  std::uint32_t firstArgument = 0;
  std::uint32_t numArguments = 0;
  Name name{};
};

struct RegionData {
  OpId owner{};
  std::uint32_t index = 0; ///< Among its owner's regions.
  BlockId first{};
  BlockId last{};
};

/// `#name = ...` or `!name = ...` at the top level of a text.
struct Alias {
  std::string_view name;
  const Node *value = nullptr;
  bool afterOps = false;
};

/// What a module hands on to the one that is built from it.
struct Heritage {
  std::shared_ptr<Context> context = detail::makeShared<Context>();
  std::shared_ptr<const Source> source{};
  std::string names{};
  Vector<Location> locations{};
  Vector<Alias> aliases{};
  Vector<std::string_view> metadata{}; ///< The `{-# ... #-}` sections.
  Vector<Shared<const OpDefinition>> unknownOps{};
};

class Links;

struct Storage : Heritage {
  explicit Storage(Heritage heritage) : Heritage(std::move(heritage)) {}

  Vector<ValueData> values;
  Vector<Name> valueNames; ///< Parallel to `values`.
  Vector<OpData> ops;
  Vector<BlockData> blocks;
  Vector<RegionData> regions;
  Vector<std::uint32_t> lists;
  SideTable<Attribute> opLocs;    ///< `loc(...)`, by op.
  SideTable<Attribute> valueLocs; ///< `loc(...)`, by block argument.

  // The few ops that an index of symbols and branches is built from.
  Vector<OpId> symbols;
  Vector<OpId> symbolUsers;
  Vector<OpId> branches;

  TextMap<const OpDefinition *> unknownByName;
  TextMap<std::uint32_t> takenNames; ///< Filled when the builder first names a value.
  bool namesIndexed = false;

  const char *misuse = nullptr; ///< The first wrong call of the builder, for the verifier.
  std::uint64_t version = 1;
  mutable std::atomic<std::uint64_t> verifiedVersion = 0;

  // For `linksOf`, which any thread that reads the module may call.
  mutable std::mutex linksLock;
  mutable Shared<const Links> links;
  mutable std::uint64_t linksVersion = 0;

  std::string_view text(Name name) const {
    if (name.size == 0)
      return {};
    return name.offset >= kNotInSource
               ? std::string_view(names.data() + (name.offset - kNotInSource), name.size)
               : std::string_view(source->text().data() + name.offset, name.size);
  }

  Location locate(std::uint32_t position) const {
    if (position != kNone && position >= kNotInSource)
      return locations[position - kNotInSource];
    return source ? source->locate(position) : Location{};
  }
};

} // namespace detail
} // namespace bufinfer
