/* OpenACC 3.3, firstprivate: the copy gets the value the item has when the construct is
   encountered, also when async lets the host change it or leave its scope first. */

#include "check.h"

enum { N = 16 };
struct terms {
  long a, b, c;
};
__attribute__((noinline)) static void launch(long* out, int slot) {
  double scale = slot + 2;
  struct terms t = {slot, 10 * slot, 100 * slot};
#pragma acc serial present(out[0 : N]) firstprivate(scale, t, slot) async(1)
  out[slot] = (long)scale * (t.a + t.b + t.c);
}
int main(void) {
  long out[N] = {0};
#pragma acc data copy(out)
  {
    for (int slot = 0; slot < N; slot++) launch(out, slot);
#pragma acc wait(1)
  }
  for (int slot = 0; slot < N; slot++) want("result", out[slot], (slot + 2) * 111L * slot);
  return bad;
}
