/* Each mistake shows at several lines. Its number, as the argument, chooses one. */
#include "../bugs.h"

static double total;

static void read_twice(const double* values) {
  total += values[0];
  total += values[n - 1];
}

/* Two kernels, and one update that is missing after both. */
static void no_update(double* rho) {
  ENTER(rho [0:n])
  LOOP(PRESENT(rho [0:n]))
  for (int i = 0; i < n - 1; i++) rho[i] = 2;
  LOOP(PRESENT(rho [0:n]))
  for (int i = n - 1; i < n; i++) rho[i] = 3;
  total += rho[1];
  read_twice(rho);
  DELETE(rho [0:n])
}

static void no_copy_back(double* rho) {
  LOOP(IN(rho [0:n]))
  for (int i = 0; i < n; i++) rho[i] = 2;
  total += rho[1];
  read_twice(rho);
}

static void no_copy_in(double* rho, double* out) {
  CREATE(rho [0:n])
  LOOP(PRESENT(rho [0:n]) OUT(out [0:n]))
  for (int i = 0; i < n; i++) out[i] = rho[i];
  LOOP(PRESENT(rho [0:n]) OUT(out [0:n]))
  for (int i = 0; i < n; i++) out[i] = -rho[i];
  LEAVE(rho [0:n])
  total += rho[1];
}

static void no_wait(double* rho, double* out) {
  LOOP(OUT(rho [0:n]) async(1))
  for (int i = 0; i < n; i++) rho[i] = 2;
  LOOP(OUT(out [0:n]) async(1))
  for (int i = 0; i < n; i++) out[i] = 2;
  total += rho[1];
  read_twice(out);
  WAIT
}

/* These are three causes: two updates of one array are missing, and one of another. */
static void three_updates(double* rho, double* out) {
  ENTER(rho [0:n], out [0:n])
  LOOP(PRESENT(rho [0:n], out [0:n]))
  for (int i = 0; i < n; i++) rho[i] = out[i] = 2;
  total += rho[1];
  total += out[1];
  LOOP(PRESENT(rho [0:n]))
  for (int i = 0; i < n; i++) rho[i] = 3;
  total += rho[2];
  DELETE(rho [0:n], out [0:n])
}

int main(int argc, char** argv) {
  const int mistake = argc > 1 ? argv[1][0] - '0' : 0;
  double *rho = ones(), *out = ones();
  if (mistake == 1) no_update(rho);
  if (mistake == 2) no_copy_back(rho);
  if (mistake == 3) no_copy_in(rho, out);
  if (mistake == 4) no_wait(rho, out);
  if (mistake == 5) three_updates(rho, out);
  free(rho);
  free(out);
  return 0;
}
