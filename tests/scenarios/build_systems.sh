# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# The ways in doc/recipes.md to put -pg and -lgmon on a project.

test_pkg_config() {
	needs_native "the host's pkg-config"
	needs pkg-config
	cp -r "$tests/../examples/." .
	PKG_CONFIG_PATH=$libdir/pkgconfig make -s threads
	LD_LIBRARY_PATH=$libdir ./threads >out
	app=threads expect_calls score 8000000
}

test_cmake() {
	needs_native "the host's cmake"
	needs cmake
	cmake -S "$tests/../examples" -B built "-DCMAKE_PREFIX_PATH=$prefix" >out
	cmake --build built >out
	built/threads >out
	app=built/threads expect_calls score 8000000
}

# A program, an archive and a shared library, each in a folder of its own.
write_sources() {
	mkdir archive shared
	echo 'void in_archive(void) { __asm__ volatile(""); }' >archive/archive.c
	echo 'void in_shared(void) { __asm__ volatile(""); }' >shared/shared.c
	echo 'void in_archive(void), in_shared(void);
		int main(void) { for (int i = 0; i < 7; i++) in_archive(), in_shared(); return 0; }' >main.c
}

expect_whole_project_counted() {
	GMON_DETAIL=gmon.data built/app
	app=built/app expect_calls in_archive 7
	expect_equal "calls in the library" "$(reported calls in_shared)" 7
	rm -r built gmon.data gmon.out
}

# cmake_project BEFORE AFTER [OPTION...] has those lines around its targets, one of which it exports.
cmake_project() {
	echo 'add_library(archive STATIC archive.c)
		install(TARGETS archive EXPORT all DESTINATION lib)' >archive/CMakeLists.txt
	echo 'add_library(shared SHARED shared.c)' >shared/CMakeLists.txt
	printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(app C)' "$1" 'add_subdirectory(archive)' \
		'add_subdirectory(shared)' 'add_executable(app main.c)' 'target_link_libraries(app archive shared)' \
		'install(EXPORT all DESTINATION lib)' "$2" >CMakeLists.txt
	cmake -B built -DCMAKE_C_FLAGS=-fomit-frame-pointer "${@:3}" >out
	cmake --build built >out
	expect_equal "mentions in what it exports" "$(grep -r --include='all*.cmake' gmon built || true)" ""
	expect_whole_project_counted
}

slow_cmake_whole_project() {
	local call=$'find_package(libgmon REQUIRED)\nlibgmon_profile_project()'
	needs_tool
	needs cmake
	write_sources
	cmake_project "$call" '' "-DCMAKE_PREFIX_PATH=$prefix"
	cmake_project '' "$call" "-DCMAKE_PREFIX_PATH=$prefix"
	cmake_project '' '' -DCMAKE_SKIP_RPATH=ON "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath,$PWD/built/shared" \
		"-DCMAKE_PROJECT_INCLUDE=$libdir/cmake/libgmon/libgmon-project.cmake"
}

slow_meson_whole_project() {
	needs_tool
	needs meson pkg-config
	write_sources
	echo "project('app', 'c')
		executable('app', 'main.c', link_with: [static_library('archive', 'archive/archive.c'),
			shared_library('shared', 'shared/shared.c')])" >meson.build
	PKG_CONFIG_PATH=$libdir/pkgconfig bash -ec "$(sed -n '/^libs=/,/^meson compile/p' "$tests/../doc/recipes.md")" >out
	mv build built
	expect_whole_project_counted
}
