# Profiles a project without editing it: cmake -DCMAKE_PROJECT_INCLUDE=/path/to/this/file
include("${CMAKE_CURRENT_LIST_DIR}/libgmon-config.cmake")
libgmon_profile_project()
