cmake_minimum_required(VERSION 3.13)
project(examples C)

find_package(libgmon 0.1 REQUIRED)
find_package(Threads REQUIRED)

foreach(example threads periodic)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE libgmon::gmon Threads::Threads)
endforeach()
