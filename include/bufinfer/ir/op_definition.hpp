// All that is known of an op. Every layer asks the definition; only `dialects/` names ops.
#pragma once

#include "bufinfer/infer/shortcut.hpp"
#include "bufinfer/ir/format.hpp"
#include "bufinfer/plan/vocabulary.hpp"
#include "bufinfer/support/id.hpp"

#include <string_view>

namespace bufinfer {

class Op;
class Value;
class Use;
class Syntax;
class Verifier;
class Effects;
class Rewriter;
struct Flow;
struct OpClosures;
struct OperandSpan;
class TypeRule;

/// Facts that generic code asks of an op. Combine them with `|`.
enum Trait : std::uint16_t {
  kTerminator = 1U << 0U,
  /// No side effects: equal operands and attributes give equal results.
  kPure = 1U << 1U,
  /// Its one result is its `value` attribute.
  kConstant = 1U << 2U,
  /// Its regions use no value from outside.
  kIsolated = 1U << 3U,
  /// Its regions have at most one block, with no terminator and no order among the ops.
  kGraphRegions = 1U << 4U,
  /// Its regions may have several blocks.
  kManyBlocks = 1U << 5U,
  kSymbolTable = 1U << 6U,
  /// Has `sym_name`, `function_type` and one region, which is empty in a declaration.
  kFunction = 1U << 7U,
  /// Passes all its operands to the function that its `callee` attribute names.
  kCall = 1U << 8U,
  /// No other op may be added to its regions, so copies for the ops there go before it.
  kSealedRegions = 1U << 9U,
  /// Read in generic form, and known by name alone.
  kUnknown = 1U << 10U,
  /// Its custom form spells its first region after the others.
  kFirstRegionLast = 1U << 11U,
  /// A terminator that may also end the regions of unknown ops of other dialects.
  kEndsForeignRegions = 1U << 12U,
  /// Its rewrite gets each new result from `Rewriter::allocateResult`, so that may live in other
  /// memory.
  kPlacesResult = 1U << 13U,
  /// Its result is the size of its first operand, in the dimension that its second operand gives.
  kDimension = 1U << 14U,
};

/// An index that is `factor` times one of an op's operands, plus `constant`.
struct LinearForm {
  std::uint32_t operand = kNone; ///< None if it has no such form.
  std::int64_t factor = 1;
  std::int64_t constant = 0;
};

namespace detail {

/// A function pointer that knows whether it was given, for a family to fill in those that were not.
/// Under `-fsanitize=undefined`, GCC cannot compare one with null at compile time.
template <class Function> struct Hook {
  constexpr Hook() = default;
  constexpr Hook(std::nullptr_t) {}
  template <class Callable> constexpr Hook(Callable callable) : function(callable), given(true) {}
  constexpr operator Function *() const { return function; }

  Function *function = nullptr;
  bool given = false;
};

/// A type rule, and its form if that is one of those in `type_rule.hpp`. The two are set together,
/// so an op that is copied and given another rule does not keep the form.
struct TypeRuleHook {
  using Function = void(Value, TypeRule &);

  constexpr TypeRuleHook() = default;
  template <class Callable>
    requires std::is_convertible_v<Callable, Function *>
  constexpr TypeRuleHook(Callable callable, RuleForm itsForm = RuleForm::Any)
      : function(callable), form(itsForm) {}
  constexpr operator Function *() const { return function; }

  Function *function = nullptr;
  RuleForm form = RuleForm::Any;
  unsigned group = 0;           ///< For `SameAs`: the operands that the results are the same as.
  bool (*onlyIf)(Op) = nullptr; ///< For `Fresh`: the condition, if there is one.
};

} // namespace detail

/// Only `name` is required. A definition must outlive the modules that use it, so make it
/// `constexpr`. An op with tensors and no `rewrite` is *unknown* to bufferization.
struct OpDefinition {
  static constexpr unsigned kAnyNumber = ~0U;

  std::string_view name{};
  Signature operands = "_*";
  Signature results = "_*";
  unsigned regions = 0;
  unsigned successors = 0;
  unsigned traits = 0;
  /// The op that ends its first region, and the one that ends the others if that differs.
  const OpDefinition *terminator = nullptr;
  const OpDefinition *laterTerminator = nullptr;
  /// The dialect whose prefix may be left out inside its regions.
  std::string_view defaultDialect{};
  /// For an op of an older MLIR, which is refused: the name that it has now, and after a space
  /// whatever else the user must know.
  std::string_view renamedTo{};
  /// A constant that tells the hooks which it shares with other ops how this one differs, such as
  /// the indexing of a named op. Set it through `with`, and read it through `parametersAs`.
  const void *parameters = nullptr;
  /// Set by `StatefulOp`.
  const OpClosures *closures = nullptr;
  /// The entries of its `{...}` that have a meaning for it, with spaces between them. Another op
  /// that is rewritten to this one does not hand down attributes of these names.
  std::string_view ownAttributes{};

  /// Its custom form, stated once for reading and for printing. With neither this nor `syntax`, it
  /// has only the generic form.
  Format format{};
  /// In place of `format`, for a form that needs code, or that must be read at the highest speed.
  void (*syntax)(Syntax &) = nullptr;
  /// Checks beyond the fields above. Its regions have been verified.
  bool (*verify)(Op, Verifier &) = nullptr;
  /// The buffer type of one of its tensor results or region arguments.
  detail::TypeRuleHook typeRule{};
  /// For control flow, in place of `typeRule` and `effects`: what flows into a result or argument.
  void (*flow)(Value, Flow &) = nullptr;
  /// If null, its regions run in parallel.
  Runs (*runs)(Op) = nullptr;
  /// For a loop whose first arguments count its runs: the step of each, or 0 if that is not known.
  Dims (*steps)(Op) = nullptr;
  /// For an op that computes an index: its result in terms of one operand, if the others are known.
  LinearForm (*linear)(Op) = nullptr;
  /// Finds the operands that a branch passes to one of its successors.
  OperandSpan (*successorOperands)(Op, unsigned successor, OperandSpan previous) = nullptr;
  /// What it reads, writes and aliases. If null, it reads its operands and its results are new.
  detail::Hook<void(Op, Effects &)> effects{};
  /// In place of `effects`, where it has memrefs and no tensors. If null, it may read and write
  /// them, and its results may alias them.
  void (*memory)(Op, Effects &) = nullptr;
  /// Builds its counterpart on buffers.
  detail::Hook<void(Op, Rewriter &)> rewrite{};
  /// For an op whose result is one element repeated: stores that all over a new `buffer`, which is
  /// cheaper than a copy of the result. False if it cannot.
  bool (*refill)(Op, Rewriter &, Value buffer) = nullptr;
  /// Whether `refill` will succeed, so that a report can say so. If null, it is taken to.
  bool (*canRefill)(Op) = nullptr;
  /// For an op whose one result holds only elements of one operand: that operand, or else null.
  Value (*elementSource)(Op) = nullptr;

  constexpr bool has(Trait trait) const { return (traits & trait) != 0; }

  bool hasCustomForm() const { return syntax != nullptr || !format.empty(); }

  /// What was given to `with`, which must be a `Parameters`; a default one if nothing was.
  template <class Parameters> const Parameters &parametersAs() const {
    static constexpr Parameters kDefault{};
    return parameters ? *static_cast<const Parameters *>(parameters) : kDefault;
  }

  constexpr bool ownsAttribute(std::string_view key) const {
    for (std::string_view rest = ownAttributes; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      if (word == key)
        return true;
      rest.remove_prefix(word.size() + (word.size() < rest.size() ? 1 : 0));
    }
    return key == "operandSegmentSizes" && operands.needsSizes();
  }

  constexpr const OpDefinition *terminatorOf(unsigned region) const {
    return region > 0 && laterTerminator ? laterTerminator : terminator;
  }

  /// The member of this family that is called `newName`.
  constexpr OpDefinition named(std::string_view newName) const {
    OpDefinition member = *this;
    member.name = newName;
    return member;
  }

  /// The member of this family that has these parameters, which must outlive it.
  template <class Parameters> constexpr OpDefinition with(const Parameters &given) const {
    OpDefinition member = *this;
    member.parameters = &given;
    return member;
  }
  template <class Parameters> OpDefinition with(const Parameters &&) const = delete;
};

/// A run of an op's operands.
struct OperandSpan {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
};

} // namespace bufinfer
