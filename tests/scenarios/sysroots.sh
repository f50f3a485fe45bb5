# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# One build of the runtime serves every glibc.  These run other scenarios again, with programs that
# are built by gcc 8 for another glibc and run on its loader.
#
# SYSROOTS names a folder from build-aux/fetch-sysroots.  The prefix must be built against 2.17.

on_every_glibc=(counting/{every_link,signal_handlers,key_destructors,own_malloc,cplusplus}
	sampling/{threads,blocked_signals,wall_clock} processes/{fork,children_that_exec}
	endings/{sudden_exits,faults,signals,exec,destructors} old_systems/libc undisturbed/clocks)
# What rests on finding libraries, which the runtime does itself before 2.35.
without_find_object=(outside/{goes_to,generated_code,stacks,unload})

# Debian's own libgcc needs glibc 2.35, so it could not be linked or loaded.
check_glibc() {
	[[ -n ${SYSROOTS:-} ]] || skip "needs SYSROOTS, from build-aux/fetch-sysroots"
	local target=x86_64-conda-linux-gnu compiler
	local root=$SYSROOTS/$1/$target/sysroot
	mkdir bin
	for compiler in gcc g++; do
		cat >bin/$compiler <<-END
			#!/bin/bash
			flags=(--sysroot=$root -Wl,--disable-new-dtags,--build-id)
			[[ " \$* " == *" -static"* ]] || flags+=(-Wl,-rpath,$root/lib64:$SYSROOTS/gcc/lib
				-Wl,--dynamic-linker=$root/lib64/ld-linux-x86-64.so.2)
			# Its gcrt1.o is not position-independent.
			[[ $1 != 2.17 || " \$* " == *" -shared "* ]] || flags+=(-no-pie)
			exec $SYSROOTS/gcc/bin/$target-$compiler "\${flags[@]}" "\$@" -Wl,--as-needed -ldl -lrt
		END
		chmod +x bin/$compiler
	done
	export PATH=$PWD/bin:$PATH GLIBC_UNDER_TEST="glibc $1"
	build old_systems
	run_quietly version
	expect_equal glibc "$(cat out)" "$1"
	if [[ -e $prefix/bin/gmon ]]; then
		run_quietly GMON_DETAIL=gmon.data timers
		"$root/lib64/ld-linux-x86-64.so.2" --library-path "$root/lib64" "$prefix/bin/gmon" report --all >listing
		expect_text listing ' 1 .*on_timer'
	fi
	# shellcheck disable=SC2086 # several words
	"$tests/run" "$prefix" ${ON_EACH_GLIBC:-${on_every_glibc[*]} ${*:2}}
}

test_2_17() { check_glibc 2.17 "${without_find_object[@]}"; }
test_2_28() { check_glibc 2.28 "${without_find_object[@]}"; }
test_2_34() { check_glibc 2.34; }
test_2_39() { check_glibc 2.39; }
