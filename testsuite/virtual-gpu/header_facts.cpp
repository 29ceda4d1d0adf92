// Prints what a header says of the Driver API. check-header lists the names, and builds it twice.
#ifdef FERRY_HEADER
#include FERRY_HEADER
#else
#include "plugins/cuda/driver_api.hpp"
#endif

#include <cstddef>
#include <iostream>
#include <typeinfo>

#define FERRY_TEXT(entity) #entity
#define FERRY_VALUE(entity) std::cout << #entity " = " << static_cast<long>(entity) << '\n';
#define FERRY_TYPE(entity) \
  std::cout << #entity " is " << typeid(entity).name() << ", " << sizeof(entity) << " bytes\n";
#define FERRY_FUNCTION(entity) \
  std::cout << #entity " is " FERRY_TEXT(entity) ", " << typeid(entity).name() << '\n';
#define FERRY_FIELD(type, field)                                                               \
  std::cout << #type "." #field " at " << offsetof(type, field) << ", " << sizeof(type::field) \
            << " bytes\n";

int main() {
#ifdef FERRY_NAMES
#include FERRY_NAMES
#endif
}
