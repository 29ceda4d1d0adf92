# FERRY_SANITIZE=address also means undefined behaviour, and the fuzzers. Both kinds need Clang.
if(FERRY_SANITIZE STREQUAL address)
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(FERRY_SANITIZE STREQUAL thread)
  set(sanitizer_flags -fsanitize=thread)
else()
  message(FATAL_ERROR "FERRY_SANITIZE is '${FERRY_SANITIZE}', but must be address or thread")
endif()
# Clang warns of what libstdc++ 12 uses inside itself.
add_compile_options(${sanitizer_flags} -O0 -gline-tables-only -Wno-deprecated-declarations)
add_link_options(${sanitizer_flags} -fuse-ld=lld)
