// Reads a whole MLIR text: aliases, ops, regions and blocks.
#pragma once

#include "bufinfer/ir/registry.hpp"
#include "bufinfer/ir/verify.hpp"
#include "bufinfer/support/compiled.hpp"

namespace bufinfer {

/// Reads and verifies a module, knowing the ops in `registry`. The module keeps `source`.
BUFINFER_API Result<Module> parse(const std::shared_ptr<const Source> &source,
                                  const Registry &registry);

/// `name` is what diagnostics call the text.
BUFINFER_API Result<Module> parse(std::string text, const Registry &registry,
                                  std::string name = "<input>");

} // namespace bufinfer

#if BUFINFER_DEFINITIONS

#include "bufinfer/text/format_runner.hpp"
#include "bufinfer/text/op_reader.hpp"

namespace bufinfer {

namespace detail {

class Parser final : ReaderState {
public:
  Parser(Storage &storage, const Registry &known)
      : ReaderState(*storage.source, storage), registry(known) {}

  Status run(Block body) {
    refuseOtherFormats();
    reserve(in.rest().size());
    const Scopes::Mark mark = scopes.enter(body.region());
    Vector<Alias> &aliases = editor.store.aliases;
    std::size_t beforeOps = 0;
    while (!in.atEnd()) {
      if (in.peek() == '#' || in.peek() == '!') {
        alias();
      } else if (const char *start = in.cursor(); in.sees("{-#")) {
        readMetadata(in);
        editor.store.metadata.push_back(in.since(start));
      } else {
        op(body);
        beforeOps = aliases.size();
      }
    }
    for (std::size_t i = beforeOps; i < aliases.size(); ++i)
      aliases[i].afterOps = true;
    scopes.leave(mark);
    attributes.checkLocationAliases();
    return in.diagnostic();
  }

private:
  struct ResultGroup {
    Name name;
    std::uint32_t size;
  };

  void refuseOtherFormats() {
    const std::string_view text = editor.store.source->text();
    if (text.starts_with("ML\xEFR"))
      in.failAt(in.placeOf(0), "this is MLIR bytecode; convert it to text with mlir-opt");
    else if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
             text.substr(0, 2).find('\0') != std::string_view::npos)
      in.failAt(in.placeOf(0), "this looks like UTF-16; save the file as UTF-8");
  }

  /// A guess that spares most regrowth. Memory that is never touched costs nothing.
  void reserve(std::size_t bytes) {
    Storage &store = editor.store;
    const std::size_t guess = std::min<std::size_t>(bytes / 48, std::size_t{1} << 21U);
    store.ops.reserve(guess);
    store.values.reserve(guess);
    store.valueNames.reserve(guess);
    store.lists.reserve(4 * guess);
    scopes.reserve(guess);
  }

  void alias() {
    const char *start = in.cursor();
    if (in.name().find('.') != std::string_view::npos)
      in.failAt(start, "alias names with a '.' are reserved for dialects");
    const std::string_view name = in.since(start);
    in.expect('=');
    const char *valueStart = in.cursor();
    const Node *value = *start == '#' ? attributes.attribute().raw() : attributes.type().raw();
    if (in.failed())
      return;
    // Aliases can double an attribute's size, or add to its depth, with each line.
    if (value->depth > limits::kAttributeDepth ||
        value->weight > limits::kAliasGrowth + editor.store.source->text().size())
      in.failAt(start,
                concat({"alias '", name, "' expands to more than the limit on size or nesting"}));
    if (!attributes.defineAlias(name, value, in.since(valueStart)))
      in.failAt(start, concat({"redefinition of alias id '", name, "'"}));
    editor.store.aliases.push_back({name, value});
  }

  BUFINFER_HOT void op(Block block) {
    const std::uint32_t firstGroup = count(groups);
    const char *start = in.cursor();
    const std::uint64_t named = in.peek() == '%' ? resultNames() : 0;
    const char *nameStart = in.cursor();
    const bool generic = in.peek() == '"';
    const OpDefinition *definition = generic ? genericName() : customName();
    if (!definition)
      return;
    OpReader reader(*this, *definition);
    if (generic)
      reader.generic();
    else
      runCustomForm(reader, *definition);
    const Op made = reader.finish(block, nameStart);
    if (const Attribute loc = attributes.optionalLoc())
      editor.store.opLocs[made.id().index] = loc;
    if (editor.store.values.size() > in.offsetOf(in.cursor()) + limits::kImpliedResults)
      in.failAt(nameStart, "the text implies more results than the limit");
    if (named != 0 && made)
      nameResults(made, named, firstGroup, start);
    groups.dropTo(firstGroup);
  }

  /// `%a, %b:2 =`; returns how many results that is.
  std::uint64_t resultNames() {
    std::uint64_t total = 0;
    do {
      const Name name = scopes.name('%');
      const std::int64_t size = in.consume(':') ? in.integer() : 1;
      if (size < 1 || std::cmp_greater(size, limits::kResults))
        in.fail(concat({"a result group must have from 1 to ", limits::kResults, " results"}));
      groups.push_back({name, static_cast<std::uint32_t>(size)});
      total += groups.back().size;
    } while (in.consume(','));
    in.expect('=');
    return total;
  }

  void nameResults(Op made, std::uint64_t named, std::uint32_t firstGroup, const char *start) {
    const OpData &data = made.data();
    if (named != data.numResults)
      return in.failAt(start, concat({"operation defines ", data.numResults,
                                      " results but was provided ", named, " to bind"}));
    ValueId next{data.firstResult};
    for (std::uint32_t i = firstGroup; i < groups.size(); next.index += groups[i++].size)
      scopes.define(groups[i].name, next, groups[i].size);
  }

  BUFINFER_APART const OpDefinition *genericName() {
    const char *start = in.cursor();
    const std::string_view name = in.string();
    if (name.empty())
      in.failAt(start, "empty operation name is invalid");
    if (name.find('\0') != std::string_view::npos)
      in.failAt(start, "null character not allowed in operation name");
    const OpDefinition *known = registry.find(name);
    if (known && !known->renamedTo.empty())
      return refuse(start, name, known);
    return known ? known : &editor.unknownOp(name);
  }

  /// Its first bytes mostly tell which op it is, and checking that guess is quicker than a search.
  const OpDefinition *customName() {
    const char *start = in.cursor();
    const std::string_view rest = in.rest();
    const OpDefinition *&guess =
        recentOps[hashText(rest.substr(0, kTellingBytes)) >> (64U - kRecentBits)];
    if (guess && rest.size() > guess->name.size() &&
        sameText({start, guess->name.size()}, guess->name) &&
        !inClass(rest[guess->name.size()], kInIdentifier)) {
      in.moveTo(start + guess->name.size());
      return guess;
    }
    const std::string_view name = in.peekIdentifier();
    guess = customOp(start, name);
    if (guess)
      in.moveTo(start + name.size());
    return guess;
  }

  BUFINFER_HOT const OpDefinition *customOp(const char *start, std::string_view name) override {
    const OpDefinition *known = registry.find(name);
    if (!known && name.find('.') == std::string_view::npos)
      known = registry.find(((qualified = dialect) += '.') += name);
    return known && known->hasCustomForm() ? known : refuse(start, name, known);
  }

  static std::string removedMessage(std::string_view name, std::string_view renamedTo) {
    const std::string_view successor = renamedTo.substr(0, renamedTo.find(' '));
    return concat({"'", name, "' is from an older MLIR; it is now '", successor, "'",
                   renamedTo.substr(successor.size())});
  }

  BUFINFER_APART const OpDefinition *refuse(const char *start, std::string_view name,
                                            const OpDefinition *known) {
    if (name.empty())
      in.fail(in.atEnd() ? "expected '}' or an operation" : "expected operation name");
    else if (known && !known->renamedTo.empty())
      in.failAt(start, removedMessage(name, known->renamedTo));
    else
      in.failAt(start, concat({"the custom syntax of op '", name,
                               "' is unknown; convert the file "
                               "with mlir-opt --mlir-print-op-generic"}));
    return nullptr;
  }

  BUFINFER_HOT Region region(const OpDefinition &owner, unsigned index, bool implicitEnd) override {
    const Region made = editor.addRegion();
    const char *start = in.cursor();
    in.expect('{');
    if (++depth > limits::kRegionDepth)
      in.failAt(start, concat({"regions are nested more than ", limits::kRegionDepth, " deep"}));
    const Scopes::Mark mark = scopes.enter(made);
    const std::string_view outerDialect = dialect;
    if (!owner.defaultDialect.empty())
      dialect = owner.defaultDialect;
    Block block;
    if (in.peek() != '}' || !arguments.empty() || implicitEnd)
      block = entryBlock(made);
    while (in.peek() != '}' && !in.failed()) {
      if (in.peek() == '^')
        block = laterBlock(made);
      else
        op(block);
    }
    if (implicitEnd && owner.terminator && !block.terminator().has(kTerminator))
      addTerminator(block, *owner.terminatorOf(index), owner.has(kSealedRegions));
    scopes.leave(mark);
    in.expect('}');
    dialect = outerDialect;
    --depth;
    return made;
  }

  Block entryBlock(Region region) {
    const Block block = editor.addBlock();
    editor.appendBlock(region, block);
    if (in.peek() == '^') {
      if (!arguments.empty())
        in.fail("invalid block name in region with named arguments");
      editor.store.blocks[block.id().index].name = scopes.name('^');
      blockHeader();
    }
    takeArguments(block);
    return block;
  }

  BUFINFER_APART Block laterBlock(Region region) {
    const char *start = in.cursor();
    const Block block = scopes.label();
    if (block.region()) {
      in.failAt(start, "redefinition of block");
      return block;
    }
    editor.appendBlock(region, block);
    blockHeader();
    takeArguments(block);
    return block;
  }

  /// `(%a: f32, ...):`
  BUFINFER_HOT void blockHeader() {
    if (in.consume('(') && !in.consume(')')) {
      do {
        const Name name = scopes.name('%');
        in.expect(':');
        lastArgumentType = attributes.likelyType(lastArgumentType);
        arguments.push_back({name, lastArgumentType, attributes.optionalLoc()});
      } while (in.consume(','));
      in.expect(')');
    }
    in.expect(':');
  }

  BUFINFER_HOT void takeArguments(Block block) {
    for (std::size_t i = 0; i < arguments.size() && !in.failed(); ++i) {
      const Value value = editor.addArgument(block, arguments[i].type);
      scopes.define(arguments[i].name, value.id(), 1);
      if (arguments[i].loc)
        editor.store.valueLocs[value.id().index] = arguments[i].loc;
    }
    arguments.clear();
  }

  /// A sealed region of one op yields that op's results.
  BUFINFER_APART void addTerminator(Block block, const OpDefinition &definition, bool yieldsItsOp) {
    OpData &data = editor.startOp(definition, in.offsetOf(in.cursor()));
    if (yieldsItsOp && block.front() == block.terminator())
      for (const Value result : block.front().results())
        editor.pushOperand(data, result.id());
    for (unsigned i = 0; definition.regions != OpDefinition::kAnyNumber && i < definition.regions;
         ++i) {
      const Region region = editor.addRegion();
      editor.appendBlock(region, editor.addBlock());
      editor.pushRegion(data, region);
    }
    editor.finishOp(block, {});
  }

  static constexpr std::size_t kTellingBytes = 12;
  static constexpr unsigned kRecentBits = 7;

  const Registry &registry;
  std::array<const OpDefinition *, std::size_t{1} << kRecentBits> recentOps{};
  Vector<ResultGroup> groups;
  std::string_view dialect = "builtin";
  std::string qualified;
  Type lastArgumentType;
  unsigned depth = 0;
};

} // namespace detail

BUFINFER_API Result<Module> parse(const std::shared_ptr<const Source> &source,
                                  const Registry &registry) {
  if (source->text().size() >= limits::kSourceBytes)
    return detail::errorAt({source->name(), 1, 1}, {"the file is larger than the limit of 2 GiB"});
  Module module;
  module.storage().source = source;
  module.context().nodes().retain(source, source->text());
  Status status = detail::Parser(module.storage(), registry).run(module.body());
  if (status)
    status = verify(module);
  if (!status)
    return status.sharedError();
  return module;
}

BUFINFER_API Result<Module> parse(std::string text, const Registry &registry, std::string name) {
  return parse(detail::makeShared<const Source>(std::move(name), std::move(text)), registry);
}

} // namespace bufinfer

#endif
