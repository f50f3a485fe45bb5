# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# A profile stands alone: saved names, packs, debug files, and binaries that do not match.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

# record [FLAG...] builds from a copy of the source, which the scenario may then change.
record() {
	needs_tool
	cp "$tests"/programs/{inlining.c,subject.h} .
	build ./inlining.c glibc "$@"
	gmon run -q -- ./app inlined 60
}

rebuild() { build ./inlining.c glibc -O0 -DCALLS=7 "$@"; }

# What is said of the functions, their lines, inlined code and instructions.  Warnings go to ./err.
reading() {
	{
		gmon report --json "$@" | jq -c '.functions'
		gmon export --format callgrind --inline "$@"
		gmon annotate --asm --all host,tucked_in "$@"
	} 2>err
}

expect_no_doubt() { expect_equal doubts "$(grep -E 'rebuilt|cannot|build id|newer' err || true)" ""; }

test_reads_the_same_without_binary_and_source() {
	local before
	record
	mkdir bare
	cp gmon.data/*.gmon bare
	before=$(reading bare)
	[[ $before == *"tucked_in(ms);"*"call "*"<leaf>"* ]] || fail "no source or instructions in: $before"
	expect_equal "with saved names" "$(reading gmon.data)" "$before"
	sed -i '1i/* one line more */' inlining.c
	rebuild
	expect_equal "after a rebuild" "$(reading gmon.data)" "$before"
	rm app inlining.c subject.h
	mv gmon.data moved
	expect_equal "with nothing else" "$(reading moved)" "$before"
	expect_equal "by the file's name" "$(reading moved/*.gmon)" "$before"
	expect_no_doubt
}

test_the_last_run_keeps_its_names() {
	record
	rebuild
	gmon run -q -- ./app inlined 20
	expect_equal "calls before" "$(reported calls leaf gmon.data.old)" 1000
	expect_equal "calls after" "$(reported calls leaf)" 7
	expect_equal "files of names" "$(find gmon.data* -name '*.names' | wc -l)" 2
}

test_a_rebuilt_binary_is_not_used() {
	record
	gmon run -q --no-names -- ./app inlined 20
	expect_equal "files of names" "$(find gmon.data -name '*.names')" ""
	cp app kept
	rebuild
	expect_equal "calls by name" "$(reported calls leaf)" 0
	expect_text "$scratch/said" 'app: it has been rebuilt since'
	refused 'not the program that made this profile' report app gmon.data
	expect_equal "calls with the right copy" "$(reported calls leaf kept gmon.data)" 1000
}

test_without_a_build_id() {
	record -Wl,--build-id=none
	mkdir bare
	cp gmon.data/*.gmon bare
	expect_equal "calls from the file" "$(reported calls leaf bare)" 1000
	expect_text "$scratch/said" 'has no build id'
	rebuild -Wl,--build-id=none
	expect_equal "calls from the wrong file" "$(reported calls leaf bare)" 0
	expect_text "$scratch/said" 'rebuilt since'
	expect_equal "calls from saved names" "$(reported calls leaf gmon.data)" 1000
	mv "$scratch/said" err
	expect_no_doubt
}

# The run ends after the rebuild, so the file that is at the path then is another program.
slow_rebuilt_while_running() {
	local flag
	needs_tool
	cp "$tests"/programs/{inlining.c,subject.h} .
	for flag in -Wl,--build-id -Wl,--build-id=none; do
		rebuild $flag
		mv app other
		build ./inlining.c glibc $flag
		gmon run -- sh -c './app inlined 20; sleep 0.05; cp other new; mv new app' 2>err
		expect_no_doubt
		expect_equal "calls by name" "$(reported calls leaf gmon.data)" 1000
		build ./inlining.c glibc $flag
		gmon run -- sh -c 'GMON_HANDOVER= ./app inlined 20; sleep 0.05; touch other; mv other app' 2>err
		expect_text err 'app: it has been rebuilt since'
		expect_equal "calls by name, if the file was not kept" "$(reported calls leaf gmon.data)" 0
	done
}

test_ranks_save_once() {
	local rank sizes
	record
	for rank in 0 1 2; do
		OMPI_COMM_WORLD_SIZE=3 OMPI_COMM_WORLD_RANK=$rank gmon run -q -o job -- ./app inlined 0 &
	done
	wait
	rm app
	expect_equal calls "$(reported calls leaf job)" 3000
	expect_equal "copies of one source line" "$(cat job/*.names | grep -aoF 'tucked_in(ms);' | wc -l)" 1
}

test_pack() {
	local before
	record
	before=$(reading gmon.data)
	rm gmon.data/*.names
	gmon pack -o one.pack gmon.data
	gmon pack --no-source -o secret.pack gmon.data
	rm -r app inlining.c subject.h gmon.data
	expect_equal "the pack" "$(reading one.pack)" "$before"
	expect_no_doubt
	gmon pack -o two.pack one.pack
	expect_equal "a pack of the pack" "$(reading two.pack)" "$before"
	expect_equal "source in a pack without it" "$(grep -caF 'tucked_in(ms)' secret.pack || true)" 0
	expect_equal "calls without source" "$(reported calls leaf secret.pack)" 1000
	refused 'one.pack' pack -o one.pack one.pack
	cmp -s <(reading one.pack) - <<<"$before"
}

test_pack_of_gmon_out() {
	record
	gmon pack -o plain.pack app gmon.out
	rebuild
	expect_equal calls "$(reported calls leaf plain.pack)" 1000
	gmon pack -o late.pack app gmon.out 2>err
	expect_text err 'app is newer than gmon.out'
	gmon report --all late.pack >out 2>err
	expect_text err 'app is newer than gmon.out'
}

test_damage() {
	local names
	record
	gmon pack -o whole.pack
	head -c 3000 whole.pack >cut.pack
	refused 'cut.pack.*truncated' report cut.pack
	{ head -c 200 whole.pack && printf '\377\377' && tail -c +203 whole.pack; } >changed.pack
	refused 'changed.pack.*corrupt' report changed.pack
	{ printf 'GMONSAV\n\2' && tail -c +10 whole.pack; } >future.pack
	refused 'upgrade gmon' report future.pack
	names=$(echo gmon.data/*.names)
	refused 'goes with a profile' report "$names"
	truncate -s 3000 "$names"
	expect_equal "calls from the binary" "$(reported calls leaf)" 1000
	expect_text "$scratch/said" 'cannot use the names saved in.*truncated'
}

# Leaves a profile of a stripped ./app, and its debug file as ./full.
record_stripped() {
	needs_tool
	build inlining glibc
	objcopy --only-keep-debug app full
	strip app
	gmon run -q -- ./app inlined 20
	id=$(readelf -n app | awk '/Build ID/ { print $3 }')
	expect_equal "calls by name, when stripped" "$(reported calls leaf)" 0
}

test_debug_file_that_comes_later() {
	record_stripped
	mkdir -p "debug/.build-id/${id:0:2}"
	cp full "debug/.build-id/${id:0:2}/${id:2}.debug"
	expect_equal "calls by build id" "$(reported calls leaf --debug-dir debug)" 1000
	rm app
	gmon annotate --asm --debug-dir debug host >out 2>err
	expect_text out 'call .*<work>'
	expect_text out 'tucked_in\(ms\);'
}

test_debug_link() {
	record_stripped
	objcopy --add-gnu-debuglink=full app
	expect_equal "calls by the link" "$(reported calls leaf)" 1000
	build endings
	objcopy --only-keep-debug app full
	build inlining glibc
	objcopy --strip-all --add-gnu-debuglink=full app
	expect_equal "calls by another program's debug file" "$(reported calls leaf)" 0
}

test_mini_debug_info() {
	needs xz
	record_stripped
	objcopy --strip-debug full mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app
	expect_equal calls "$(reported calls leaf)" 1000
}

# libdebuginfod takes a directory for a server.
test_debuginfod() {
	[[ $(PATH=$PATH:/sbin ldconfig -p) == *libdebuginfod.so.1* ]] || skip "needs libdebuginfod"
	export DEBUGINFOD_CACHE_PATH=$PWD/downloads
	unset DEBUGINFOD_URLS
	record_stripped
	mkdir -p "server/buildid/$id"
	cp full "server/buildid/$id/debuginfo"
	export DEBUGINFOD_URLS=file://$PWD/server
	gmon run -q -- ./app inlined 20
	[[ ! -e downloads/$id ]] || fail "the end of the run waited for a download"
	expect_equal calls "$(reported calls leaf)" 1000
}
