// Which contents the checker's buffers still hold. Every write goes into a log, and a value is
// intact if no write since it was made has hit it.
#pragma once

#include "bufinfer/plan/check/places.hpp"

namespace bufinfer::planning::check {

struct Exposure;
/// One run of an op that hands a tensor's buffer to the host.
using ExposureId = Id<Exposure>;

struct Exposure {
  ExposureId outer{}; ///< The one that the tensor's memory came from, if any.
};

/// A part of a value that does not hold what the program says.
struct Damage {
  PlaceId place{};
  OpId by{};
  bool isLeftOut = false; ///< Nothing overwrote it: a copy was not made.
};

/// A tensor or a host's buffer at run time.
struct Held {
  PlaceId place{};
  /// The writes from this position of the log on are not accounted for in `damage`.
  std::uint32_t since = 0;
  List<Damage> damage{};
  /// The parts whose contents mean something, unless all of them do. Only those can be damaged.
  List<PlaceId> defined{};
  bool isAllDefined = false;
  /// A tensor that must not be written, or a host's buffer that the program promises not to write.
  bool isReadOnly = false;
  bool isHosts = false;
  bool isGuest = false;  ///< Its memory is a home in a host's buffer.
  bool isFolded = false; ///< Its memory is a home whose elements may overlap each other.
  ExposureId exposure{}; ///< The last one that its memory went through.

  bool isUndefined() const { return !isAllDefined && defined.size == 0; }
};

/// One entry of the log.
struct Access {
  PlaceId place{};
  OpId op{};
  UseId use{}; ///< Null for a write of a new result.
  bool writes = false;
  bool isHosts = false;
  bool isHidden = false; ///< It belongs to another thread than the one that is running.
  ExposureId exposure{};
  List<PlaceId> spared{};              ///< Parts of `place` that a write leaves alone.
  std::uint32_t previousWrite = kNone; ///< Of the same buffer.
};

class Memory {
public:
  void clear() {
    places.clear();
    log.clear();
    buffers.clear();
    shared.clear();
    intrusions.clear();
    exposures.reset();
    damagePool.clear();
    placePool.clear();
  }

  std::uint32_t now() const { return log.size(); }

  /// Where a buffer comes from.
  enum class Source : std::uint8_t {
    Known,
    Outside, ///< A host's buffer that the path did not allocate.
    Guess,   ///< The result of a call that was not entered. It could be any other buffer.
  };

  /// A new buffer with undefined contents.
  Held allocate(Type type, Source source = Source::Known) {
    const PlaceId place = places.newBuffer(type);
    buffers.resize(place.index + std::size_t{1});
    buffers[place.index].source = source;
    return {.place = place, .since = now(), .isHosts = !type.isTensor()};
  }

  /// `held` with no contents.
  Held emptied(Held held) const {
    held.since = now();
    held.damage = {};
    held.defined = {};
    held.isAllDefined = false;
    return held;
  }
  /// `held` with the contents that its place has now.
  Held filled(const Held &held) const {
    Held result = emptied(held);
    result.isAllDefined = true;
    return result;
  }

  /// The host's view of a tensor. What the host writes through it does not damage it.
  Held exposed(const Held &tensor, bool writes) {
    Held buffer = writes ? filled(tensor) : tensor;
    buffer.isHosts = true;
    buffer.isReadOnly = !writes;
    buffer.exposure = exposures.add({tensor.exposure});
    return buffer;
  }

  /// A tensor that is not exclusive lies in `place`. Such buffers from outside may all overlap.
  void share(PlaceId place) {
    if (const PlaceId buffer = places.bufferOf(place);
        buffers[buffer.index].source == Source::Outside && !isShared(buffer))
      shared.push_back(buffer);
  }

  /// Of two places of one size: false if they may differ in an element or in their order.
  bool areSame(PlaceId a, PlaceId b) const {
    return places.isAllOf(a, b) || isGuess(a) || isGuess(b);
  }

  // A guest's write changes the host's buffer behind the program's back. That is harmless only if
  // the program itself overwrites the place before it reads it.

  void intrude(PlaceId place, OpId op) { intrusions.push_back({place, op}); }
  void reclaim(PlaceId place) {
    const auto isCovered = [&](const Damage &damage) { return places.covers(place, damage.place); };
    const Damage *end = std::remove_if(intrusions.begin(), intrusions.end(), isCovered);
    intrusions.dropTo(static_cast<std::size_t>(end - intrusions.begin()));
  }
  /// The op whose intrusion a read of `place` would see, if any.
  OpId intruderOf(PlaceId place) const {
    for (const Damage &damage : intrusions)
      if (places.mayOverlap(damage.place, place))
        return damage.by;
    return {};
  }

  List<PlaceId> listOf(Span<PlaceId> parts) {
    placePool.append(parts);
    return {placePool.size() - count(parts), count(parts)};
  }

  void record(Access access) {
    const PlaceId buffer = places.bufferOf(access.place);
    append(access);
    if (access.writes && !access.isHosts && isShared(buffer))
      for (const PlaceId other : shared)
        if (other != buffer)
          append({.place = other, .op = access.op, .use = access.use, .writes = true});
  }

  /// Whether a write changes an element of `place`.
  bool hits(const Access &write, PlaceId place) const {
    for (std::uint32_t i = 0; i < write.spared.size; ++i)
      if (places.covers(placePool[write.spared.first + i], place))
        return false;
    return places.mayOverlap(write.place, place);
  }

  /// Whether a write destroys contents of `held`.
  bool hurts(const Access &write, const Held &held) const {
    if (!hits(write, held.place) || (held.isHosts && comesFrom(write.exposure, held.exposure)))
      return false;
    for (std::uint32_t i = 0; i < held.defined.size; ++i)
      if (hits(write, placePool[held.defined.first + i]))
        return true;
    return held.isAllDefined;
  }

  /// `held` with all its damage listed, the oldest first, and without what lies in `healed`.
  Held settled(Held held, PlaceId healed = {}) {
    const std::uint32_t first = damagePool.size();
    const auto keep = [&](Damage damage) {
      if (!places.covers(held.place, damage.place))
        damage.place = held.place;
      if (!healed || !places.covers(healed, damage.place))
        damagePool.push_back(damage);
    };
    for (std::uint32_t at = buffers[places.bufferOf(held.place).index].lastWrite;
         at != kNone && at >= held.since; at = log[at].previousWrite)
      if (!log[at].isHidden && hurts(log[at], held))
        keep({log[at].place, log[at].op});
    for (std::uint32_t i = held.damage.size; i-- > 0;)
      if (const Damage old = damagePool[held.damage.first + i];
          places.mayOverlap(old.place, held.place))
        keep(old);
    std::reverse(damagePool.begin() + first, damagePool.end());
    held.damage = {first, damagePool.size() - first};
    held.since = now();
    return held;
  }

  /// `held` without the contents of a `part` that `op` has left out.
  Held lacking(Held held, PlaceId part, OpId op) {
    const List<Damage> before = exchange(held.damage, {damagePool.size(), held.damage.size + 1});
    for (std::uint32_t i = 0; i < before.size; ++i)
      damagePool.push_back(damagePool[before.first + i]);
    damagePool.push_back({part, op, true});
    return held;
  }

  /// The oldest damage of `held`, or null.
  const Damage *damageOf(const Held &held) {
    const List<Damage> all = settled(held).damage;
    return all.size == 0 ? nullptr : &damagePool[all.first];
  }

  /// Notes that `part` of `held` now means something.
  void define(Held &held, PlaceId part) {
    held.isAllDefined = held.isAllDefined || places.covers(part, held.place);
    const List<PlaceId> before = exchange(held.defined, {placePool.size(), 0});
    if (held.isAllDefined)
      return;
    for (std::uint32_t i = 0; i < before.size; ++i)
      placePool.push_back(placePool[before.first + i]);
    placePool.push_back(part);
    held.defined.size = before.size + 1;
  }

  /// `to` once the settled value `from` has been copied into it, damage and all.
  Held copied(const Held &from, Held to) {
    to = emptied(to);
    to.isAllDefined = from.isAllDefined;
    to.defined = {placePool.size(), from.defined.size};
    for (std::uint32_t i = 0; i < from.defined.size; ++i)
      placePool.push_back(places.inCopy(placePool[from.defined.first + i], from.place, to.place));
    to.damage = {damagePool.size(), from.damage.size};
    for (std::uint32_t i = 0; i < from.damage.size; ++i) {
      Damage damage = damagePool[from.damage.first + i];
      damage.place = places.inCopy(damage.place, from.place, to.place);
      damagePool.push_back(damage);
    }
    return to;
  }

  /// `to` as a stand-in for `from`, whose contents `op` has not copied.
  Held notCopied(const Held &from, const Held &to, OpId op) {
    return from.isUndefined() ? emptied(to) : lacking(filled(to), to.place, op);
  }

  Places places;
  Vector<Access> log;

private:
  struct Buffer {
    std::uint32_t lastWrite = kNone;
    Source source = Source::Known;
  };

  void append(Access access) {
    if (access.writes)
      access.previousWrite =
          exchange(buffers[places.bufferOf(access.place).index].lastWrite, now());
    log.push_back(access);
  }

  bool isGuess(PlaceId place) const {
    return buffers[places.bufferOf(place).index].source == Source::Guess;
  }
  bool isShared(PlaceId buffer) const { return detail::contains(shared, buffer); }
  bool comesFrom(ExposureId inner, ExposureId outer) const {
    while (inner && inner != outer)
      inner = exposures[inner].outer;
    return inner == outer;
  }

  Vector<Buffer> buffers; ///< By the index of their place.
  Vector<PlaceId> shared;
  Vector<Damage> intrusions;
  Table<ExposureId, Exposure> exposures;
  Vector<Damage> damagePool;
  Vector<PlaceId> placePool;
};

} // namespace bufinfer::planning::check
