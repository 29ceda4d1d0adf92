// Functions that the stock runtimes look up but do not call in the tests. This file must not
// include cuda.h, which declares their real parameters.
#include <cstdio>
#include <cstdlib>

#define STANDIN_LACKS(function)                                                         \
  extern "C" void function() {                                                          \
    static_cast<void>(std::fputs("stand-in driver: it lacks " #function "\n", stderr)); \
    std::_Exit(70);                                                                     \
  }

STANDIN_LACKS(cuCtxEnablePeerAccess)
STANDIN_LACKS(cuDeviceCanAccessPeer)
STANDIN_LACKS(cuEventQuery)
STANDIN_LACKS(cuLinkAddData)
STANDIN_LACKS(cuLinkCreate)
STANDIN_LACKS(cuMemAllocManaged)
STANDIN_LACKS(cuMemHostGetDevicePointer_v2)
STANDIN_LACKS(cuMemcpy)
STANDIN_LACKS(cuMemcpyPeerAsync)
