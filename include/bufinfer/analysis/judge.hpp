// The conflict rules: whether one operand may be written in place, at the current point of a walk
// along a function's timeline.
#pragma once

#include "bufinfer/analysis/copy.hpp"
#include "bufinfer/analysis/pending_reads.hpp"
#include "bufinfer/analysis/survey.hpp"
#include "bufinfer/ir/options.hpp"
#include "bufinfer/support/result.hpp"

#include <optional>

namespace bufinfer::detail {

/// What was decided for one function.
struct Verdicts {
  std::vector<Copy> copies;
  std::vector<OpId> selfCopies;   ///< Inserts whose source already is their destination's window.
  std::vector<ValueId> originals; ///< See `Decisions::seesOriginal`.
  std::uint32_t writes = 0;
  SharedDiagnostic error;
};

class Judge {
public:
  /// With `given`, nothing is decided: the walk only finds what is equivalent under those
  /// decisions.
  Judge(Survey &survey, Places &places, const Options &options, const Decisions *given)
      : survey(survey), places(places), pending(places), options(options), given(given) {}

  void restart(Verdicts &into) {
    verdicts = &(into = {});
    pending.restart();
    holeByTouch.clear();
    deferred.assign(survey.loops.size(), {});
  }

  void advance(std::uint32_t event) { pending.advance(survey.at(now = event)); }

  Touch &touch(std::uint32_t index) { return survey.touches[index]; }
  Type typeOf(ValueId value) const { return survey.valueOf(value).type(); }

  std::uint32_t placeOf(ValueId value) {
    Facts &facts = survey[value];
    if (facts.event > now) // Used before its definition, as a graph region allows.
      return places.buffer(typeOf(value), 0, true);
    return facts.place = places.resolve(facts.place);
  }

  /// Where an operand lives that is only viewed or passed on.
  std::uint32_t passedPlace(std::uint32_t t) {
    return given && !given->isInPlace(survey.useOf(t)) ? freshPlace(t) : placeOf(touch(t).value);
  }

  /// Whether anything reads the contents that an operand passes on.
  bool isNeeded(std::uint32_t t) {
    return touch(t).reader != kNone && !survey[touch(t).value].undefined;
  }

  /// `value` lives in `place` from now on, and all its reads are pending there.
  BUFINFER_HOT void define(ValueId value, std::uint32_t place) {
    Facts &facts = survey[value];
    facts.place = place;
    if (facts.reader == kNone || facts.undefined || given)
      return;
    for (std::uint32_t t = facts.lastUse; t != kNone; t = touch(t).nextUse)
      if (touch(t).reader != kNone && !isThreadInsert(touch(t)))
        expect(t, place, survey.events[now].loop);
  }

  /// The values that the cycle of blocks `loop` defines are now read by what follows it.
  void leaveCycle(std::uint32_t loop) {
    for (const std::uint32_t t : std::exchange(deferred[loop], {}))
      expect(t, placeOf(touch(t).value), survey.loops[loop].parent);
  }

  /// An operand is in use while its op runs.
  void hold(std::uint32_t t, std::uint32_t place) { pending.addBrief(place, t); }

  /// Decides on writing `part` of an operand's buffer. True if that runs in place.
  BUFINFER_HOT bool write(std::uint32_t t, std::uint32_t part, bool changesNothing = false) {
    ++verdicts->writes;
    if (given)
      return given->isInPlace(survey.useOf(t));
    std::uint32_t cause = kNone;
    std::optional<CopyReason> reason = obstacle(t, part, changesNothing, cause);
    if (reason && touch(t).mustBeInPlace)
      refuse(t, *reason, cause);
    if (reason)
      copy(t, *reason, cause);
    else
      places.noteWrite(part, now);
    return !reason;
  }

  /// Gives an operand a new buffer, and returns that.
  BUFINFER_APART std::uint32_t copy(std::uint32_t t, CopyReason reason,
                                    std::uint32_t cause = kNone) {
    if (!given || reason == CopyReason::Overlap)
      verdicts->copies.push_back(describe(t, reason, cause));
    return freshPlace(t);
  }

  std::uint32_t freshPlace(std::uint32_t t) { return places.buffer(typeOf(touch(t).value), now); }

  BUFINFER_APART void fail(Diagnostic error) const {
    if (!verdicts->error && !given)
      verdicts->error = std::make_shared<const Diagnostic>(std::move(error));
  }

  static bool isThreadInsert(const Touch &touch) {
    return touch.access == Effects::Access::Insert && !touch.result;
  }

  Survey &survey;
  Places &places;
  PendingReads pending;
  const Options &options;
  const Decisions *given;
  Verdicts *verdicts = nullptr;
  std::uint32_t now = 0;

private:
  std::optional<CopyReason> obstacle(std::uint32_t t, std::uint32_t part, bool changesNothing,
                                     std::uint32_t &cause) {
    const Loop &loop = survey.loopAt(touch(t).event);
    const std::uint32_t born = places[part].born;
    if (survey.copyBeforeWrite && !touch(t).mustBeInPlace)
      return CopyReason::Requested;
    if (part == kNowhere)
      return std::nullopt;
    if (!places.isWritable(part))
      return CopyReason::ReadOnly;
    if (changesNothing)
      return std::nullopt;
    if (loop.tangled)
      return CopyReason::CannotTell;
    cause = pending.find(part);
    if (cause != PendingReads::kNoRead)
      return cause == PendingReads::kCannotTell ? CopyReason::CannotTell : CopyReason::LaterRead;
    if (touch(t).mustBeInPlace)
      return std::nullopt;
    if (touch(t).declines)
      return CopyReason::Reserved;
    if (born < loop.threadStart)
      return CopyReason::SharedByThreads;
    // Allocating here is cheaper than the copy that the loop would need at its end.
    const std::uint32_t carriedAt = survey[touch(t).value].carriedAt;
    if (carriedAt != 0 && carriedAt <= loop.depth && !isNeeded(t) &&
        survey.loopAt(born).depth < carriedAt && born <= loop.start)
      return CopyReason::NotOwned;
    return std::nullopt;
  }

  Copy describe(std::uint32_t t, CopyReason reason, std::uint32_t cause) {
    if (cause < survey.touches.size() && cause != t && touch(cause).event != touch(t).event &&
        touch(cause).reader != kNone)
      cause = touch(cause).reader;
    return {survey.useOf(t), isNeeded(t) ? Placement::Copied : Placement::Allocated, reason,
            survey.useOf(cause)};
  }

  BUFINFER_APART void refuse(std::uint32_t t, CopyReason reason, std::uint32_t cause) {
    const Copy needed = describe(t, reason, cause);
    const Value dest = needed.operand.value();
    std::vector<Note> notes = needed.notes();
    if (notes.empty())
      notes.push_back({dest.location(), dest.name() + " is defined here"});
    const char *kind = reason == CopyReason::ReadOnly ? "would write to read-only buffer"
                                                      : "cannot avoid RaW conflict";
    fail({needed.operand.op().location(),
          concat({"not bufferizable under the given constraints: ", kind, ": '",
                  needed.operand.op().name(), "' must write into ", dest.name(), ", but ",
                  needed.why()}),
          std::move(notes)});
  }

  /// Enters the read of touch `t`, whose value lives in `place` and is defined inside `loop`.
  void expect(std::uint32_t t, std::uint32_t place, std::uint32_t loop) {
    const Touch &use = touch(t);
    // Past the end of a cycle of blocks, the value is needed only on the way out.
    if (loop != kNone && use.event > survey.loops[loop].end) {
      deferred[loop].push_back(t);
      return pending.add(place, survey.loops[loop].lastExit, t);
    }
    // A read inside a loop comes again, maybe with another window, until the loop ends.
    const bool repeats = use.loop != kNone;
    if (use.window != kNone && (!repeats || places.windows.isStatic(use.window)))
      place = use.writes ? places.rest(place, holesOf(t)) : places.window(place, use.window);
    pending.add(place, survey.at(repeats ? survey.loops[use.loop].end : use.event), t);
  }

  /// An insert does not read the window that it overwrites, nor those of the inserts that its
  /// result goes straight into.
  BUFINFER_APART std::uint32_t holesOf(std::uint32_t first) {
    holeByTouch.resize(survey.touches.size(), kNone);
    std::uint32_t t = first;
    for (; t != kNone && holeByTouch[t] == kNone;
         t = touch(t).loop == kNone ? nextInsert(t) : kNone)
      chain.push_back(t);
    std::uint32_t hole = t == kNone ? kNone : holeByTouch[t];
    for (; !chain.empty(); chain.pop_back()) {
      places.holes.push_back({touch(chain.back()).window, hole});
      hole = holeByTouch[chain.back()] = count(places.holes) - 1;
    }
    return hole;
  }

  /// The insert that is the only reader of the result of insert `t`, in the same block.
  std::uint32_t nextInsert(std::uint32_t t) {
    std::uint32_t only = kNone;
    for (std::uint32_t u = survey[touch(t).result].lastUse; u != kNone; u = touch(u).nextUse) {
      if (touch(u).reader == kNone)
        continue;
      if (only != kNone || touch(u).access != Effects::Access::Insert || touch(u).window == kNone)
        return kNone;
      only = u;
    }
    return only != kNone && survey.useOf(only).op().block() == survey.useOf(t).op().block() ? only
                                                                                            : kNone;
  }

  std::vector<std::vector<std::uint32_t>> deferred; ///< By loop: touches that lie past its end.
  std::vector<std::uint32_t> holeByTouch;
  std::vector<std::uint32_t> chain;
};

} // namespace bufinfer::detail
