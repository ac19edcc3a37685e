// Breadth-first search on a graph in which a few vertices have most of the edges. Each edge of the
// frontier is an element of its own, so no work-item is left alone with a hub.
#include <cstdio>
#include <queue>

#include <kiln/kiln.hpp>

namespace views = kiln::views;
using kiln::Buffer;

// The neighbours of vertex v are targets[starts[v]] up to targets[starts[v + 1]].
struct Graph {
  Buffer<int> starts, targets;
};

Graph skewed_graph(int vertices, int edges) {
  Buffer<int> sources(edges);
  Graph graph = {Buffer<int>(vertices + 1), Buffer<int>(edges)};
  kiln::generate(views::zip(sources, graph.targets), 3, [=](auto& g) {
    const auto u = g.uniform(0.0f, 1.0f), v = g.uniform(0.0f, 1.0f);
    return kiln::make_tuple(kiln::cast<int>(u * u * u * u * vertices),
                            kiln::cast<int>(v * v * vertices));
  });
  kiln::sort_by_key(sources, graph.targets);
  kiln::lower_bound(sources, views::iota(0, vertices + 1), graph.starts);
  return graph;
}

// The number of steps from `root` to each vertex, or -1.
Buffer<int> depths_from(const Graph& graph, int root) {
  Buffer<int> depths(graph.starts.size() - 1, -1), frontier{root}, offsets, reached;
  depths.set(root, 0);
  for (int depth = 1; !frontier.empty(); ++depth) {
    offsets.resize(frontier.size() + 1);
    const auto degree = [&](auto v) { return graph.starts[v + 1] - graph.starts[v]; };
    kiln::inclusive_scan(frontier | views::transform(degree), offsets | views::drop(1));

    const auto edges = views::segments(offsets);
    reached.resize(edges.size());
    kiln::transform(edges, reached, [&](auto k, auto rank) {
      const auto target = graph.targets[graph.starts[frontier[k]] + rank];
      // Of the edges that reach a new vertex, one is the first.
      return kiln::atomic_compare_exchange(depths[target], -1, depth) == -1 ? target : -1;
    });
    frontier.clear();
    frontier.append(reached | views::filter([](auto v) { return v >= 0; }));
    std::printf("depth %d: %8zu edges lead to %7zu vertices\n", depth, edges.size(),
                frontier.size());
  }
  return depths;
}

int main() {
  constexpr int vertices = 300'000, root = 1000;
  const Graph graph = skewed_graph(vertices, 3'000'000);
  const std::vector<int> depths = depths_from(graph, root).to_vector();

  // The same on the host.
  const std::vector<int> starts = graph.starts.to_vector(), targets = graph.targets.to_vector();
  std::vector<int> expected(vertices, -1);
  expected[root] = 0;
  for (std::queue<int> waiting({root}); !waiting.empty(); waiting.pop()) {
    const int v = waiting.front();
    for (int edge = starts[v]; edge < starts[v + 1]; ++edge) {
      if (expected[targets[edge]] >= 0) continue;
      expected[targets[edge]] = expected[v] + 1;
      waiting.push(targets[edge]);
    }
  }
  std::printf("the largest hub has %d edges\n", starts[1]);
  return depths == expected ? 0 : 1;
}
