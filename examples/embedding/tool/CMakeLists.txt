# A host that uses an installed Limpa.
cmake_minimum_required(VERSION 3.18)
project(tool CXX)

find_package(limpa 0.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.4-c++)

foreach(kind limpa static)
  add_executable(total_${kind} main.cpp)
  target_link_libraries(total_${kind} PRIVATE limpa::${kind} PkgConfig::lua)
endforeach()
