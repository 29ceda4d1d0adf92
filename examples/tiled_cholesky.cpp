// Factors a matrix of 16 by 16 tiles. The loops only say what each task reads and writes; the
// order, the devices and the copies follow from that. Try FERRY_HOST_DEVICES=2, or
// FERRY_MEMORY_LIMIT=2M. usage: tiled_cholesky [--first-come | --graphviz]
#include <openacc.h>

#include <cstdio>
#include <string_view>

#include "tile_blas.hpp"

namespace {

namespace tasks = ferry::tasks;
using tile::side;

constexpr int tiles = 16;
constexpr int order = tiles * side;

double element(int row, int column) {
  return (1.0 / (1 + std::abs(row - column))) + (row == column ? 20 : 0);
}

/// The tiles on and below the diagonal.
class Matrix {
 public:
  Matrix() {
    for (int row = 0; row < order; ++row) {
      for (int column = 0; column <= row; ++column) at(row, column) = element(row, column);
    }
  }

  std::vector<double>& operator()(int row, int column) {
    const int index = (row * (row + 1) / 2) + column;
    return tiles_[static_cast<std::size_t>(index)];
  }
  double& at(int row, int column) {
    const int index = (row % side) + (column % side * side);
    return (*this)(row / side, column / side)[static_cast<std::size_t>(index)];
  }
  [[nodiscard]] std::size_t bytes() const {
    return tiles_.size() * tiles_.front().size() * sizeof(double);
  }

 private:
  std::vector<std::vector<double>> tiles_{tiles * (tiles + 1) / 2,
                                          std::vector<double>(std::size_t{side} * side)};
};

/// Returns the last task, which depends on all others.
tasks::Future<> factor(tasks::Graph& graph, Matrix& a) {
  using tasks::reads;
  using tasks::updates;
  tasks::Future<> last;
  for (int k = 0; k < tiles; ++k) {
    // cuBLAS has no such routine, and a GPU is slow at it.
    const tasks::Options diagonal{
        .name = "factor", .priority = tasks::Priority::high, .uses = {updates(a(k, k))}};
    last = acc_get_device_type() == acc_device_nvidia
               ? graph.spawn(diagonal, [data = a(k, k).data()] { tile::factor(data); })
               : graph.spawn_on_device(diagonal, [](const tasks::DeviceCall& call) {
                   tile::factor(call.pointer<double>(0));
                 });
    for (int row = k + 1; row < tiles; ++row) {
      graph.spawn_on_device({.name = "trsm", .uses = {reads(a(k, k)), updates(a(row, k))}},
                            tile::solve);
    }
    for (int row = k + 1; row < tiles; ++row) {
      graph.spawn_on_device({.name = "syrk", .uses = {reads(a(row, k)), updates(a(row, row))}},
                            tile::subtract_square);
      for (int column = k + 1; column < row; ++column) {
        graph.spawn_on_device(
            {.name = "gemm",
             .uses = {reads(a(row, k)), reads(a(column, k)), updates(a(row, column))}},
            tile::subtract_product);
      }
    }
  }
  return last;
}

/// Between L * transpose(L) * x and A * x.
double largest_error(Matrix& l) {
  const auto x = [](int index) { return 1.0 + (index % 7); };
  std::vector<double> halfway(order);
  for (int row = 0; row < order; ++row) {
    for (int column = 0; column <= row; ++column)
      halfway[static_cast<std::size_t>(column)] += l.at(row, column) * x(row);
  }
  double largest = 0;
  for (int row = 0; row < order; ++row) {
    double difference = 0;
    for (int column = 0; column <= row; ++column)
      difference += l.at(row, column) * halfway[static_cast<std::size_t>(column)];
    for (int column = 0; column < order; ++column) difference -= element(row, column) * x(column);
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, std::abs(difference));
  }
  return largest;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && option != "--first-come" && option != "--graphviz")) {
    std::fputs("usage: tiled_cholesky [--first-come | --graphviz]\n", stderr);
    return 2;
  }
  Matrix matrix;
  tasks::Graph graph(
      {.keeps_history = option == "--graphviz", .prefers_resident_data = option != "--first-come"});
  factor(graph, matrix).get();
  graph.wait();

  const double error = largest_error(matrix);
  const bool ok = error < 1e-9;
  if (option == "--graphviz") {
    std::fputs(graph.graphviz().c_str(), stdout);
  } else {
    std::printf("%d by %d tiles, a matrix of %zu bytes; error %.1e: %s\n", tiles, tiles,
                matrix.bytes(), error, ok ? "ok" : "WRONG");
  }
  return ok ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tiled_cholesky: %s\n", error.what());
  return 1;
}
