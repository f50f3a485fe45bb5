cmake_minimum_required(VERSION 3.13)
project(examples C)

find_package(libgmon 0.2 REQUIRED)
find_package(Threads REQUIRED)

# For every target, so that libraries are compiled with -pg too.
libgmon_profile_project()

foreach(example threads periodic)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE Threads::Threads)
endforeach()
