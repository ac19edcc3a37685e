// A database query: joins two million orders to their customers, and reports the large ones by
// region.
//
//   SELECT region, count(*), sum(quantity), sum(quantity * price)
//   FROM orders JOIN customers ON customer = id WHERE quantity >= 10
//   GROUP BY region ORDER BY region
#include <cmath>
#include <cstdio>
#include <map>
#include <unordered_map>

#include <kiln/kiln.hpp>

struct Customer {
  std::uint64_t id;
  int region;
};
KILN_STRUCT(Customer, id, region);

struct Order {
  std::uint64_t customer;
  int quantity;
  float price;
};
KILN_STRUCT(Order, customer, quantity, price);

int main() {
  namespace views = kiln::views;
  const auto customers = kiln::transform(views::iota(0, 50'000), [](auto number) {
    return kiln::make<Customer>(kiln::hash(number), number % 7);
  });
  // Some orders are from customers who have since left.
  const auto orders = kiln::transform(views::iota(0, 2'000'000), [](auto number) {
    kiln::Rng g(1, number);
    const auto customer = kiln::hash(g.uniform(0, 59'999));
    const auto quantity = g.uniform(1, 19);
    return kiln::make<Order>(customer, quantity, g.uniform(0.5f, 99.0f));
  });

  const kiln::Buffer large(orders | views::filter([](auto order) { return order.quantity >= 10; }));
  const auto [of_order, of_customer] = kiln::join(large | views::transform(&Order::customer),
                                                  customers | views::transform(&Customer::id));
  auto [regions, totals] =
      kiln::group_by(customers | views::gather(of_customer) | views::transform(&Customer::region),
                     large | views::gather(of_order) | views::transform([](auto order) {
                       return kiln::make_tuple(1, order.quantity, order.quantity * order.price);
                     }));
  kiln::sort_by_key(regions, totals);

  // The same on the host.
  std::unordered_map<std::uint64_t, int> region_of;
  for (const Customer& customer : customers.to_vector()) region_of[customer.id] = customer.region;
  std::map<int, std::pair<std::int64_t, double>> expected;
  for (const Order& order : orders.to_vector()) {
    if (order.quantity < 10 || !region_of.contains(order.customer)) continue;
    auto& [items, revenue] = expected[region_of[order.customer]];
    items += order.quantity;
    revenue += static_cast<float>(order.quantity) * order.price;
  }

  bool right = regions.size() == expected.size();
  std::printf("region   orders     items      revenue\n");
  for (std::size_t k = 0; k < regions.size(); ++k) {
    const int region = regions.get(k);
    const auto [count, items, revenue] = totals.get(k);
    std::printf("%6d %8lld %9lld %12.0f\n", region, static_cast<long long>(count),
                static_cast<long long>(items), revenue);
    right = right && items == expected[region].first &&
            std::abs(revenue / expected[region].second - 1) < 1e-5;
  }
  return right ? 0 : 1;
}
