# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Call counts are exact.

check_threads_in() {
	local mode
	for mode; do
		build counting "$mode"
		run_quietly threads
		expect_calls leaf 2000000
		expect_calls worker 8
		expect_calls compare "$(cat out)"
		expect_calls main "$([[ $mode == static* ]] && echo 1 || echo 0)"
		expect_files gmon.out
	done
}

test_every_link() { check_threads_in pie no-pie static archive lto preloaded; }
test_clang() { check_threads_in clang; }

test_other_linkers_and_fentry() {
	needs_native "other linkers, or x86's -mfentry"
	needs ld.gold ld.lld
	check_threads_in gold lld static-pie
	[[ $(uname -m) != x86_64 ]] || check_threads_in fentry
}

test_stub_is_linked_in() {
	for mode in pie lto; do
		build counting $mode
		"${CROSS}nm" app >symbols
		expect_text symbols ' [tT] _mcount$'
	done
}

# A library cannot have the executable's stub, whose TLS is at a fixed place.
test_stub_in_a_library() {
	local linker linkers=(bfd)
	[[ -n $CROSS ]] || linkers+=(gold lld)
	for linker in "${linkers[@]}"; do
		needs "${CROSS}ld.$linker"
		compile libone.so gcc -pg -shared -fPIC -DNAME=in_one -DCALLS=100000 "$tests/programs/plugin.c" \
			"-fuse-ld=$linker" "-L$libdir" -lgmon
		"${CROSS}nm" libone.so >symbols
		expect_text symbols ' [tTwW] _mcount$'
		build host
		needs_reader
		rm -rf gmon.data
		run_quietly GMON_DETAIL=gmon.data 2 1 ./libone.so
		expect_equal "calls with $linker" "$(reported calls leaf)" 200000
	done
}

stress_past_four_billion() {
	needs_native "so many calls in good time"
	build counting
	run_quietly billions
	expect_calls leaf 4300000000
}

test_many_arcs() {
	build "$tests/../bench/work/arcs.c"
	run_quietly GMON_DETAIL=detail 3 2
	expect_calls 'leaf[0-9]+' 960000
	expect_calls leaf399 2400
}

slow_new_arcs_make_no_system_call() {
	needs_native strace
	needs strace
	build "$tests/../bench/work/arcs.c"
	wrapper=(strace -f -o calls)
	run_quietly 1 1
	expect_calls 'leaf[0-9]+' 160000
	expect_between "system calls for 160,000 arcs" "$(grep -vcE '^[0-9]+ +(write|---)' calls)" 100 2000
}

test_signal_handlers() {
	build counting
	run_quietly storm
	expect_calls leaf "$(cat out)"
	run_quietly jumps
	expect_calls jump_out "$(cat out)"
	expect_calls compare 1000
}

test_signals_while_the_first_thread_is_made() {
	local microseconds
	build counting
	for microseconds in 10 14 20 28 40; do
		run_quietly first_thread $microseconds
		expect_calls interrupt "$(cat out)"
	done
}

test_key_destructors() {
	for mode in "${usual_modes[@]}"; do
		build counting "$mode"
		run_quietly destructors
		expect_calls destructor 400
	done
}

test_registers() {
	local modes=(pie no-pie clang)
	[[ -z $CROSS && $(uname -m) == x86_64 ]] && modes+=(fentry)
	for mode in "${modes[@]}"; do
		build counting "$mode"
		run_quietly registers
		expect_calls 'mixed|other_abi|realigned' 18
	done
}

test_own_malloc() {
	build own_malloc
	run_quietly
	expect_calls malloc 1000
	expect_calls carve 1000
}

test_nested_functions_and_ifuncs() {
	local modes=(pie static)
	[[ -z $CROSS && $(uname -m) == x86_64 ]] && modes+=(fentry)
	for mode in "${modes[@]}"; do
		build gnu_c "$mode"
		run_quietly
		expect_calls chosen 1
		"${CROSS}gprof" -b -q app >graph
		expect_text graph '100/100 +outer|100 +outer'
	done
}

# A resolver calls the hook while the loader is relocating: before libgmon, or half-way through its
# own library.  Under dlopen() counting is on by then.
test_resolvers_in_a_library() {
	local source=$tests/programs/resolver.c linker linkers=(bfd) stub
	[[ -n $CROSS ]] || linkers+=(gold lld)
	for linker in "${linkers[@]}"; do
		needs "${CROSS}ld.$linker"
		for stub in '' -lgmon; do
			compile libearly.so gcc -pg -shared -fPIC -DLIBRARY "$source" "-fuse-ld=$linker" \
				-Wl,-z,now "-L$libdir" "-Wl,-rpath,$libdir" $stub
			cp libearly.so liblate.so
			for mode in pie preloaded; do
				build resolver $mode -Wl,--no-as-needed ./libearly.so
				run_quietly ./liblate.so
				expect_calls try 2
			done
		done
	done
	# This one is relocated first and does not name its dependency, which the loader may warn of.
	compile libuser.so gcc -shared -fPIC -DUSER "$source"
	build resolver pie -Wl,--no-as-needed ./libearly.so ./libuser.so
	run ./liblate.so
	expect_status 0
	expect_calls try 2
}

test_cplusplus() {
	build languages.cc
	run_quietly
	expect_calls '.*shapes::area.*' 400
	expect_calls 'Farewell::~Farewell.*' 4
}

test_fortran() {
	build languages.f90 pie -O0 -fopenmp
	run_quietly
	expect_calls __stepping_MOD_step 4000
}

test_memory_follows_live_threads() {
	needs_native "memory"
	build counting
	run_quietly churn 2000
	local few
	few=$(cat out)
	run_quietly churn 20000
	expect_calls leaf 20000
	expect_between "peak KiB" "$(cat out)" 0 "$few + 1024"
}

# Prints "count function" for everything that was called.
all_counts() {
	"${CROSS}gprof" -b -p --no-demangle app | awk 'NF == 7 && $4 ~ /^[0-9]+$/ { print $4, $7 }' | sort
}

# With one thread, glibc is right about every call that it records.
compare_with_glibc() {
	run_quietly 1 2
	all_counts >theirs
	mode=preloaded run_quietly 1 2
	all_counts >ours
	expect_between "functions" "$(wc -l <theirs)" 20 100000
	expect_equal "counts that differ" "$(comm -23 theirs ours)" ""
	expect_calls 'worker.*' 1
}

slow_real_cplusplus_library() {
	needs /usr/include/nlohmann/json.hpp
	needs_native "a library that is installed for the host alone"
	build "$tests/../bench/work/json.cc" glibc -O1 -g0
	compare_with_glibc
}

slow_real_interpreter() {
	needs /usr/share/duktape/duktape.c
	needs_native "so large a build in good time"
	build "$tests/../bench/work/duktape.c" glibc -O0 -g0 -I/usr/share/duktape /usr/share/duktape/duktape.c -lm
	run_quietly 1 2
	local function=duk_js_execute_bytecode one_thread
	one_thread=$(flat calls $function)
	expect_between "calls under glibc" "$one_thread" 100 1e9
	mode=preloaded run_quietly 8 2
	expect_calls $function $((8 * one_thread))
}
