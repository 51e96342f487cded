# How Limpa is compiled. The target limpa_settings carries the flags, and later the libraries, that
# all of its code shares.

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(limpa_settings INTERFACE)
target_include_directories(limpa_settings INTERFACE runtime runtime/include)
target_compile_definitions(limpa_settings INTERFACE _GNU_SOURCE)

# A fused multiply-add rounds differently, and results must be the same on every processor.
target_compile_options(limpa_settings INTERFACE -Wall -Wextra -Wshadow -ffp-contract=off)

# Left to itself, the compiler reads two words that were just stored as one vector. That load waits
# until all before it is done, so that one cell's work can no longer overlap the next one's.
target_compile_options(limpa_settings INTERFACE -fno-tree-slp-vectorize)

if(NOT CMAKE_BUILD_TYPE)
  target_compile_options(limpa_settings INTERFACE -O2 -g1)
endif()

# All code for wider vectors asks this first, so one answer turns it all off.
if(NOT LIMPA_VECTORS)
  target_compile_options(limpa_settings INTERFACE "-D__builtin_cpu_supports(feature)=0")
endif()

if(LIMPA_WERROR)
  target_compile_options(limpa_settings INTERFACE -Werror)
endif()

if(LIMPA_SANITIZE)
  set(sanitize -fsanitize=${LIMPA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  if(CMAKE_C_COMPILER_ID MATCHES Clang) # it objects to NULL + 0, the end of an empty list
    list(APPEND sanitize -fno-sanitize=pointer-overflow)
  endif()
  target_compile_options(limpa_settings INTERFACE ${sanitize} -O1)
  target_link_options(limpa_settings INTERFACE ${sanitize})
  target_compile_definitions(limpa_settings INTERFACE LIMPA_SANITIZED)
endif()
