// Checks what a text says about its ops from the side: locations, and the file's metadata. Both
// stay text.
#pragma once

#include "bufinfer/text/literals.hpp"

namespace bufinfer::detail {

inline bool isLocation(const Node &node) {
  // A dialect may have locations of its own.
  return node.kind == Kind::Opaque && (node.text.starts_with("loc") || node.text.starts_with('#'));
}

/// What stands in `loc(...)`. `Attributes` reads the attributes in it.
template <class Attributes> class LocationReader {
public:
  LocationReader(Scanner &scanner, Attributes &reader) : in(scanner), attributes(reader) {}

  void location() {
    const typename Attributes::Nested nested(attributes);
    const char *start = in.cursor();
    if (in.peek() == '#') {
      if (!isLocation(attributes.attribute().node()))
        in.failAt(start, "expected location attribute");
    } else if (in.peek() == '"') {
      in.string();
      if (in.consume(':')) {
        range();
      } else if (in.consume('(')) {
        location();
        in.expect(')');
      }
    } else if (in.consume("callsite")) {
      in.expect('(');
      location();
      in.expect("at");
      location();
      in.expect(')');
    } else if (in.consume("fused")) {
      fused();
    } else if (!in.consume("unknown")) {
      in.fail("expected location instance");
    }
  }

private:
  /// `3`, `3:4`, `3:4 to :8` or `3:4 to 5:8`
  void range() {
    number();
    if (!in.consume(':'))
      return;
    number();
    if (!in.consume("to"))
      return;
    if (in.peek() != ':')
      number();
    in.expect(':');
    number();
  }

  void number() {
    const char *start = in.cursor();
    if (!isDigit(*start) || in.integer() > UINT32_MAX)
      in.failAt(start, "expected a line or column number");
  }

  void fused() {
    if (in.consume('<')) {
      attributes.attribute();
      in.expect('>');
    }
    in.list('[', ']', [&] { location(); });
  }

  Scanner &in;
  Attributes &attributes;
};

/// `name: "0x04000000..."`. A blob starts with its alignment.
inline void readResource(Scanner &in, bool isBlob) {
  in.keywordOrString();
  in.expect(':');
  const char *start = in.cursor();
  const std::string_view digits = hexString(in);
  const std::uint64_t alignment = littleEndian(digits, 4);
  if (isBlob && (digits.size() < 8 || (alignment & (alignment - 1)) != 0))
    in.failAt(start, "expected a hex string blob whose first 4 bytes are a power of two");
  else if (!digits.data() && !in.consume("true") && !in.consume("false"))
    in.string();
}

/// `{-# dialect_resources: {builtin: {...}}, external_resources: {...} #-}`
inline void readMetadata(Scanner &in) {
  in.expect("{-#");
  if (!in.sees("#-}"))
    do {
      const bool ofDialects = in.consume("dialect_resources");
      if (!ofDialects && !in.consume("external_resources"))
        in.fail("expected 'dialect_resources' or 'external_resources' in the file metadata");
      in.expect(':');
      in.list('{', '}', [&] {
        const bool blobs = in.identifier() == "builtin" && ofDialects;
        in.expect(':');
        in.list('{', '}', [&] { readResource(in, blobs); });
      });
    } while (in.consume(','));
  in.expect("#-}");
}

} // namespace bufinfer::detail
