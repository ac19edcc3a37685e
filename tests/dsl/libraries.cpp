// Eigen's fixed-size types and Boost.odeint, on buffers and in lambdas.
#include <boost/numeric/odeint.hpp>

#include <kiln/eigen.hpp>
#include <kiln/odeint.hpp>

#include "tests/dsl/support.hpp"

using namespace kiln;
using namespace kiln::test;
namespace odeint = boost::numeric::odeint;

namespace {

struct Pose {
  Eigen::Quaternionf turn;
  Eigen::Vector3f place;
  int id;
};
KILN_STRUCT(Pose, turn, place, id);

std::vector<Eigen::Vector3f> some_points() {
  std::vector<Eigen::Vector3f> points;
  for (int k = 0; k < 37; ++k) points.emplace_back(0.5F * k - 3, 1 + k % 5, 2 - 0.1F * k);
  return points;
}

// Eigen orders its sums differently for plain scalars.
template <class T, class F>
void check_close(const std::vector<T>& inputs, const F& f) {
  for_each_form({Form::cpu_widened, Form::gpu}, [&](const Executor& e) {
    const auto found = kiln::transform(Buffer<T>(e, inputs), f).to_vector();
    for (std::size_t k = 0; k < inputs.size(); ++k) CHECK(found[k].isApprox(f(inputs[k]), 1e-4F));
  });
}

}  // namespace

TEST_CASE("Eigen's vectors and matrices are elements, and mix with captured ones", "[races]") {
  const Eigen::Matrix3f frame = (Eigen::Matrix3f() << 2, 1, 0, -1, 3, 1, 0, 1, 4).finished();
  const Eigen::Vector3f shift(1, 2, 3);
  check_close(some_points(), [=](const auto& p) { return (frame * p + 2 * shift - p / 4).eval(); });
  check_close(some_points(), [=](auto p) {
    p += shift * p.dot(shift) + p.cross(shift).normalized();
    p[1] = p.norm() + p.maxCoeff() + p.array().abs().sqrt().sum();
    return (p * p.transpose() * 0.01F + frame).inverse().eval();
  });

  const Buffer<Eigen::Vector3f> points(some_points());
  const Eigen::Vector3f total = reduce(points, Eigen::Vector3f(0, 0, 0));
  CHECK(total.y() == 108);
  Buffer<Eigen::Vector3f> sums(points.size(), shift);
  transform(points, sums, sums, [](auto a, auto b) { return a + b; });
  CHECK(sums.get(2) == Eigen::Vector3f(-1, 5, 4.8F));
  sums += 0.5F * points - sums;
  CHECK(sums.get(2).isApprox(Eigen::Vector3f(-1, 1.5F, 0.9F)));
  for_each(sums, [&](auto& v) {
    Var<Eigen::Vector3f> first = shift;
    loop(0, 2, [&](auto k) { first += points[k] * cast<float>(k); });
    Value<Eigen::Vector3f> second = Eigen::Vector3f::Zero();
    for (auto k : range(3)) second += points[k].cwiseAbs();
    v = first + second;
    v.z() = v.template head<2>().sum();
  });
  CHECK(sums.get(5) == Eigen::Vector3f(6, 10, 16));
  const Eigen::Vector3f force =
      on_device(Eigen::Vector3f(0, 3, 4), grad([](auto p) { return p.norm(); }));
  CHECK(force.isApprox(Eigen::Vector3f(0, 0.6F, 0.8F)));
}

TEST_CASE("Eigen's arrays, row-major matrices and quaternions keep their meaning") {
  using Wide = Eigen::Matrix<float, 2, 3, Eigen::RowMajor>;
  const Wide wide = (Wide() << 1, 2, 3, 4, 5, 6).finished();
  CHECK(on_device(wide, [](auto m) { return m(0, 2) * 10 + m.row(1).sum(); }) == 45);
  CHECK(on_device(wide, [](auto m) { return cast<Eigen::Matrix<std::int64_t, 2, 3>>(m); }) ==
        wide.cast<std::int64_t>());
  CHECK(on_device(Eigen::Array4f(1, 4, 9, 16),
                  [](const auto& a) { return (a.sqrt() * a + 1).eval(); })[3] == 65);

  const Eigen::Quaternionf tilt(Eigen::AngleAxisf(0.3F, Eigen::Vector3f::UnitY()));
  const Eigen::Vector3f up(0, 0, 1);
  const auto move = [=](auto pose) {
    pose.turn = (tilt * pose.turn * tilt).normalized();
    pose.place = tilt * pose.place + pose.turn * up + pose.turn.toRotationMatrix() * pose.place;
    ++pose.id;
    return pose;
  };
  const Pose start = {Eigen::Quaternionf(1, 2, 3, 4), {1, -2, 3}, 6};
  const Pose found = on_device(start, move), wanted = move(start);
  CHECK(found.turn.isApprox(wanted.turn));
  CHECK(found.place.isApprox(wanted.place));
  CHECK(found.id == 7);
}

TEST_CASE("odeint integrates a buffer, in fixed and adaptive steps") {
  using State = Buffer<float>;
  const Executor e(default_device());
  const State rates(e, {0.5F, 1, 20});
  const auto decay = [&](const State& x, State& slope, float) { slope = -rates * x; };
  const auto check = [&](const State& x) {
    for (int k = 0; k < 3; ++k) CHECK(std::abs(x.get(k) - std::exp(-rates.get(k))) < 1e-4F);
  };
  State x(e, 3, 1.0F);
  odeint::integrate_n_steps(odeint::runge_kutta4<State, float>(), decay, x, 0.0F, 0.01F, 100);
  check(x);

  using Pair = odeint::runge_kutta_dopri5<State, float>;
  x = 1;
  const std::size_t steps = odeint::integrate_adaptive(odeint::make_controlled<Pair>(1e-6F, 1e-6F),
                                                       decay, x, 0.0F, 1.0F, 0.5F);
  CHECK((steps > 5 && steps < 100));
  check(x);

  x = 1;
  int seen = 0;
  odeint::integrate_const(odeint::make_dense_output<Pair>(1e-6F, 1e-6F), decay, x, 0.0F, 1.0F,
                          0.25F, [&](const State&, float) { ++seen; });
  CHECK(seen == 5);
  check(x);
}

TEST_CASE("odeint's steppers run inside a lambda") {
  const auto swing = [](auto stiffness) {
    using State = std::array<decltype(stiffness), 2>;
    const auto spring = [&](const State& x, State& slope, float) {
      slope = {x[1], -stiffness * x[0]};
    };
    odeint::runge_kutta4<State, float> stepper;
    State x = {1, 0};
    for ([[maybe_unused]] auto step : range(100)) stepper.do_step(spring, x, 0.0F, 0.01F);
    return x[0];
  };
  check_against_host(std::vector{1.0F, 4.0F, 9.0F}, swing);
  CHECK(std::abs(on_device(4.0F, swing) - std::cos(2.0F)) < 1e-5F);
}
