/* OpenACC directives for GCC. No region's body ever runs. */
#include "variables.h"

void acc_clauses(void) {
  int in[4], out[4], both[4], made[4], there[4], maybe[4];
  NAME(in), NAME(out), NAME(both), NAME(made), NAME(there), NAME(maybe);
#pragma acc parallel copyin(in) copyout(out) copy(both) create(made) present(there) no_create(maybe)
  out[0] = in[0] + both[0] + made[0] + there[0] + maybe[0];
}

void acc_unstructured(void) {
  int a[4], b[4];
  NAME(a), NAME(b);
#pragma acc enter data copyin(a) create(b)
#pragma acc exit data copyout(a) delete (b)
#pragma acc exit data copyout(a) delete (b)finalize
}

void acc_updates(void) {
  int a[4], b[4];
  NAME(a), NAME(b);
#pragma acc update device(a[1 : 2]) self(b)
#pragma acc update self(a) if_present
}

void acc_scalars(void) {
  int count = 7, sum = 0, table[4] = {0};
  NAME(count), NAME(sum), NAME(table);
#pragma acc parallel firstprivate(count, table) copy(sum)
  sum = count + table[1];
}

void acc_section(void) {
  int a[8], *p = a;
  NAME(a), NAME(p);
#pragma acc parallel copy(p[2 : 3])
  p[2] = 1;
}

void acc_members(void) {
  struct Record s;
  NAME(s);
#pragma acc enter data copyin(s.first, s.last)
}

void acc_attachments(void) {
  int a[8];
  struct Record s = {.data = a};
  NAME(a), NAME(s);
#pragma acc enter data copyin(s.data[2 : 3])
#pragma acc enter data attach(s.data)
#pragma acc exit data detach(s.data) finalize
}

void acc_device_addresses(void) {
  int a[8], *p = a;
  NAME(a), NAME(p);
#pragma acc host_data use_device(p)
  p[0] = 1;
#pragma acc host_data use_device(p) if_present
  p[0] = 1;
#pragma acc parallel deviceptr(p)
  p[0] = 1;
}

void acc_empty_section(int length) {
  int a[8], *p = a;
  NAME(a);
#pragma acc enter data copyin(p[0 : length])
}
