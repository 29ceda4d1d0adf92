/* OpenMP 5.2, omp_target_memcpy_rect: copies exactly the given volume between arrays of
   different shapes, with separate offsets; null arrays ask for the dimension limit. */
#include <omp.h>

#include "check.h"

int main(void) {
  int dev = omp_get_default_device(), host = omp_get_initial_device();
  short from[3][5][7], to[4][4][6] = {{{0}}};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 5; j++)
      for (int k = 0; k < 7; k++) from[i][j][k] = 100 * i + 10 * j + k;
  size_t volume[3] = {2, 3, 4}, from_at[3] = {1, 2, 3}, mid_at[3] = {0, 1, 5}, to_at[3] = {2, 0, 1};
  size_t from_dims[3] = {3, 5, 7}, mid_dims[3] = {2, 6, 9}, to_dims[3] = {4, 4, 6};
  void* mid = omp_target_alloc(2 * 6 * 9 * sizeof(short), dev);
  want("at least three dimensions",
       omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, dev, host) >= 3, 1);
  want("copy in",
       omp_target_memcpy_rect(mid, from, sizeof(short), 3, volume, mid_at, from_at, mid_dims,
                              from_dims, dev, host),
       0);
  want("copy out",
       omp_target_memcpy_rect(to, mid, sizeof(short), 3, volume, to_at, mid_at, to_dims, mid_dims,
                              host, dev),
       0);
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k < 6; k++) {
        int inside = i >= 2 && j < 3 && k >= 1 && k < 5;
        want("element", to[i][j][k], inside ? from[i - 1][j + 2][k + 2] : 0);
      }
  omp_target_free(mid, dev);
  return bad;
}
