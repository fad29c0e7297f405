#include "image/pointwise.hpp"

#include <fdtdk/image/arithmetic.hpp>

#include "image/checks.hpp"
#include "image/engine.hpp"

namespace fdtdk::image {
namespace {

using namespace detail;

struct NamedOperand {
  const char* name;
  const Operand& operand;
};

template <class Operation>
void run_pointwise(Engine& engine, const Operation& shared, float* out, Offset count) {
  if (engine.is_gpu()) {
    const unsigned blocks = blocks_for(count, Offset{pointwise_threads} * pointwise_per_thread);
    engine.kernel(Operation::kernel)
        .launch({{blocks}, {pointwise_threads}, 0, engine.stream()}, shared, out, count);
    return;
  }
#pragma omp parallel if (count > least_parallel_work)
  {
    const Operation operation = shared;  // no store can change a local copy
#pragma omp for schedule(static)
    for (Offset i = 0; i < count; ++i) {
      float x[Operation::arity];
      for (int k = 0; k < Operation::arity; ++k) x[k] = operation.terms[k].at(i);
      out[i] = operation.value(x);
    }
  }
}

/// Returns whether the operand is one channel that serves several.
bool check_operand(const Checks& check, const NamedOperand& named, const Named& out) {
  if (!named.operand.image()) return false;
  const Named in = {named.name, *named.operand.image()};
  check.on_device(in.name, in.view.data());
  check.same_grid(in, out);
  if (in.view.channels() != 1) check.same_channels(in, out);
  check.apart_or_same(out, in);
  return in.view.channels() != out.view.channels();
}

Term term_of(const Operand& operand, int channel) {
  const auto& image = operand.image();
  if (!image) return {nullptr, static_cast<float>(operand.number())};
  return {image->channel(image->channels() == 1 ? 0 : channel).data(), 0};
}

template <class Operation>
void evaluate(Context& context, const Checks& check, Operation operation,
              const NamedOperand (&operands)[Operation::arity], const ImageView& out) {
  check.on_device("the output", out.data());
  bool broadcasts = false;
  for (const NamedOperand& operand : operands)
    broadcasts |= check_operand(check, operand, {"the output", out});
  const int parts = broadcasts ? out.channels() : 1;
  const auto count = static_cast<Offset>(out.size() / parts);
  for (int part = 0; part < parts; ++part) {
    for (int k = 0; k < Operation::arity; ++k)
      operation.terms[k] = term_of(operands[k].operand, part);
    run_pointwise(Engine::of(context), operation, out.data() + part * count, count);
  }
}

}  // namespace

void assign(Context& context, const Operand& a, const ImageView& out) {
  // Adding -0 changes no number, not even a zero's sign.
  evaluate(context, Checks(context, "assign", {}), Combine{},
           {{"the input", a}, {"", 1.0}, {"", -0.0}, {"", 1.0}}, out);
}

void apply(Context& context, Unary function, const Operand& a, const ImageView& out) {
  const Checks check(context, "apply", {});
  check.one_of("unary function", function, Unary::round);
  evaluate(context, check, ApplyUnary{{}, function}, {{"the input", a}}, out);
}

void apply(Context& context, Binary function, const Operand& a, const Operand& b,
           const ImageView& out) {
  const Checks check(context, "apply", {});
  check.one_of("binary function", function, Binary::not_equal);
  evaluate(context, check, ApplyBinary{{}, function}, {{"operand a", a}, {"operand b", b}}, out);
}

void combine(Context& context, const Operand& a, const Operand& x, const Operand& b,
             const Operand& y, const ImageView& out) {
  evaluate(context, Checks(context, "combine", {}), Combine{},
           {{"operand a", a}, {"operand x", x}, {"operand b", b}, {"operand y", y}}, out);
}

void dot_channels(Context& context, const ConstImageView& a, const ConstImageView& b,
                  const ImageView& out) {
  const Named first = {"operand a", a};
  const Named second = {"operand b", b};
  const Named output = {"the output", out};
  const Checks check(context, "dot_channels", {first, second, output});
  check.same_channels(first, second);
  check.scalar(output);
  for (const Named& input : {first, second}) {
    check.same_grid(input, output);
    check.apart_or_same(output, input);
  }
  Engine::of(context).run(
      DotChannels{extent_of(out.grid()), a.data(), b.data(), out.data(), a.channels()});
}

}  // namespace fdtdk::image
