// OpenMP 5.2, execution model: the initial task encloses the whole program, so data mapped in
// main is still present when a static object constructed before main is destroyed.
#include <cstdio>
#include <cstdlib>
struct Tally {
  int* cells = nullptr;
  Tally() { cells = new int[2](); }
  ~Tally() {
    int* p = cells;
#pragma omp target
    p[1] += 2;
#pragma omp target exit data map(from : p[0 : 2])
    if (p[1] != 42) {
      std::printf("value in the destructor: got %d, wanted 42\n", p[1]);
      std::fflush(stdout);
      std::_Exit(1);
    }
    delete[] p;
  }
};
static Tally tally;
int main() {
  int* p = tally.cells;
#pragma omp target enter data map(to : p[0 : 2])
#pragma omp target
  p[1] = 40;
  p[1] = -1;
  return 0;
}
