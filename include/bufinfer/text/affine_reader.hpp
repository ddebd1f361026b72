// Reads affine expressions and maps.
#pragma once

#include "bufinfer/support/hash_map.hpp"
#include "bufinfer/text/scanner.hpp"
#include "bufinfer/types/affine.hpp"

namespace bufinfer::detail {

/// The names in an expression are declared in front of it, as in `(i)[n] -> (i + n)`, or they are
/// SSA values, as in `%m[%i + symbol(%n)]`.
class AffineReader {
public:
  AffineReader(Scanner &scanner, Context &types) : in(scanner), context(types), build(types) {}

  /// `(d0, ...)[s0, ...] -> (e0, ...)`
  Attribute map() {
    declarations();
    in.expect("->");
    in.expect('(');
    const Attribute made = results(')');
    in.expect(')');
    return made;
  }

  /// `(d0, ...)[s0, ...]`
  void declarations() {
    in.expect('(');
    declare(false, ')');
    if (in.consume('['))
      declare(true, ']');
  }

  /// The map of the expressions up to `close`.
  Attribute results(char close) {
    Vector<AffineExpr> list;
    if (in.peek() != close)
      do
        list.push_back(expression());
      while (in.consume(','));
    return context.affineMap(dims.size(), symbols.size(), list);
  }

  /// Likewise, where an item may be a run of expressions, `keyword(a, b)`.
  Attribute groupedResults(char close, std::string_view keyword, Vector<std::int64_t> &sizes) {
    Vector<AffineExpr> list;
    while (sizes.empty() ? in.peek() != close : in.consume(',')) {
      const bool run = in.consume(keyword);
      if (run)
        in.expect('(');
      sizes.push_back(0);
      do {
        list.push_back(expression());
        ++sizes.back();
      } while (run && in.consume(','));
      if (run)
        in.expect(')');
    }
    return context.affineMap(dims.size(), symbols.size(), list);
  }

  /// `<(d0, ...)[s0, ...] : (e0 >= e1, ...)>`, whose keyword is at `start`.
  Attribute set(const char *start) {
    in.expect('<');
    declarations();
    in.expect(':');
    in.expect('(');
    if (in.peek() != ')')
      do {
        expression();
        if ((!in.consume('>') && !in.consume('<') && !in.consume('=')) || !in.consume('='))
          in.fail("expected '== affine-expr' or '>= affine-expr' at end of affine constraint");
        expression();
      } while (in.consume(','));
    in.expect(')');
    in.expect('>');
    return Attribute(context.nodes().intern(Kind::Opaque, {0, count(dims), count(symbols)},
                                            {nullptr}, in.since(start)));
  }

  AffineExpr expression() {
    AffineExpr sum = term();
    while (sum && (in.peek() == '+' || in.peek() == '-')) {
      const bool minus = in.peek() == '-';
      in.moveTo(in.cursor() + 1);
      const AffineExpr next = term();
      sum = checked(build.add(sum, minus ? build.mul(next, build.constant(-1)) : next));
    }
    return sum;
  }

  /// Where each dimension and symbol is first spelled.
  Vector<const char *> dims;
  Vector<const char *> symbols;
  bool allowsValues = false;

private:
  void declare(bool isSymbol, char close) {
    if (in.consume(close))
      return;
    do {
      const char *start = in.cursor();
      const std::string_view name = in.identifier();
      if (variables.find(name))
        in.failAt(start, concat({"redefinition of identifier '", name, "'"}));
      variable(name, isSymbol);
    } while (in.consume(','));
    in.expect(close);
  }

  AffineExpr variable(std::string_view name, bool isSymbol) {
    AffineExpr &known = variables[name];
    if (!known) {
      known = isSymbol ? build.symbol(symbols.size()) : build.dim(dims.size());
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a place in the source.
      (isSymbol ? symbols : dims).push_back(name.data());
    }
    return known;
  }

  AffineExpr value(bool isSymbol) {
    const char *start = in.cursor();
    if (in.peek() != '%')
      in.fail("expected SSA operand");
    in.name();
    if (in.touches('#'))
      in.name();
    return variable(in.since(start), isSymbol);
  }

  AffineExpr checked(AffineExpr expr) {
    if (expr.node().depth > limits::kAttributeDepth)
      in.fail(concat({"affine expression is nested more than ", limits::kAttributeDepth, " deep"}));
    if (expr.node().weight >= 3 * limits::kAffineTerms) // A term weighs 2, and an operator 1.
      in.fail(concat({"affine expression has more than ", limits::kAffineTerms, " terms"}));
    return in.failed() ? AffineExpr() : expr;
  }

  AffineExpr term() {
    AffineExpr left = factor();
    for (const char *start = in.cursor(); left; start = in.cursor()) {
      Kind kind = Kind::Mul;
      if (in.consume("mod"))
        kind = Kind::Mod;
      else if (in.consume("floordiv"))
        kind = Kind::FloorDiv;
      else if (in.consume("ceildiv"))
        kind = Kind::CeilDiv;
      else if (!in.consume('*'))
        break;
      const AffineExpr right = factor();
      if (mentionsDim(right) && (kind != Kind::Mul || mentionsDim(left)))
        in.failAt(start, "non-affine expression: a factor or divisor must be constant or symbolic");
      left = checked(kind == Kind::Mul ? build.mul(left, right) : build.divide(kind, left, right));
    }
    return left;
  }

  AffineExpr factor() {
    if (++depth > limits::kAttributeDepth)
      in.fail(concat({"affine expression is nested more than ", limits::kAttributeDepth, " deep"}));
    AffineExpr expr;
    if (in.consume('(')) {
      expr = expression();
      in.expect(')');
    } else if (in.consume('-')) {
      expr = build.mul(factor(), build.constant(-1));
    } else if (isDigit(in.peek())) {
      expr = build.constant(in.integer());
    } else if (allowsValues && in.consume("symbol")) {
      in.expect('(');
      expr = value(true);
      in.expect(')');
    } else if (allowsValues) {
      expr = value(false);
    } else if (const AffineExpr *known = variables.find(in.peekIdentifier())) {
      expr = *known;
      in.identifier();
    } else {
      in.fail(in.peekIdentifier().empty() ? "expected affine expression"
                                          : "use of undeclared identifier");
    }
    --depth;
    return checked(expr);
  }

  Scanner &in;
  Context &context;
  AffineBuilder build;
  TextMap<AffineExpr> variables;
  unsigned depth = 0;
};

} // namespace bufinfer::detail
