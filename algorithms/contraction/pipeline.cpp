// Tests the pipeline on a device before it is trusted.
#include "algorithms/contraction/pipeline.hpp"

#include <map>
#include <mutex>
#include <vector>

#include <kiln/core/error.hpp>

#include "algorithms/contraction/product.hpp"
#include "engine/primitives/matrix.hpp"
#include "engine/primitives/primitives.hpp"

namespace kiln::detail::contraction {
namespace {

// Its operands lie one each way, its tiles are partly filled, and it goes round the ring.
bool multiplies_rightly(const Executor& executor) {
  constexpr std::size_t rows = 72, columns = 40, depth = 584;
  const auto number = [](std::size_t i) { return static_cast<float>(i * 7919 % 61) - 30; };
  std::vector<half> numbers;
  for (std::size_t i = 0; i < rows * depth; ++i) numbers.emplace_back(number(i));
  const Buffer<half> values(executor, numbers);
  const auto left = values | views::reshape(rows, depth);
  const auto right = values.slice(0, depth * columns) | views::reshape(depth, columns);
  Buffer<float> result(executor, rows * columns);
  const Product product(nullptr, AnyRange::input(left), AnyRange::input(right), type_of<float>(),
                        CallSite::unknown());
  product.as_contraction(executor, [&](const Contraction& job) {
    run_in(Form::pipeline, executor, job, AnyRange::output(result));
  });
  std::vector<float> wanted(rows * columns);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    for (std::size_t k = 0; k < depth; ++k)
      wanted[i] += number(i / columns * depth + k) * number(k * columns + i % columns);
  }
  return result.to_vector() == wanted;
}

}  // namespace

bool pipeline_works(const Executor& executor) {
  const DeviceTraits& device = traits_of(executor);
  if (device.matrix_units != DeviceTraits::MatrixUnits::teams || !has_native_warps(device) ||
      std::min(device.max_group_size, device.max_item_sizes[0]) <
          pipeline_teams * MatrixTeam::items) {
    return false;
  }
  struct Findings {
    std::mutex mutex;
    std::map<std::string, bool> by_name;
  };
  static Findings& findings = *new Findings;
  const std::lock_guard lock(findings.mutex);
  const std::string& name = device.name;
  if (const auto known = findings.by_name.find(name); known != findings.by_name.end())
    return known->second;
  bool works = false;
  try {
    works = multiplies_rightly(executor);
  } catch (const OutOfMemoryError&) {
    return false;
  } catch (const Error&) {
    works = false;
  }
  return findings.by_name[name] = works;
}

}  // namespace kiln::detail::contraction
