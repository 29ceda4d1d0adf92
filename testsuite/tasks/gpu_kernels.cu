// The device tasks' kernels on a GPU, for one block. They need no toolkit.
#include "testsuite/tasks/combine.hpp"

#define KERNEL extern "C" __attribute__((global)) void

using ferry::test::Word;

KERNEL add(long* value, long amount) { *value += amount; }

KERNEL combine_buffers(Word* target, const Word* one, const Word* other, Word salt,
                       Word overwrites) {
  ferry::test::combine(target, one, other, salt, overwrites != 0, __nvvm_read_ptx_sreg_tid_x(),
                       __nvvm_read_ptx_sreg_ntid_x());
}
