# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Rules that the source must keep, in whichever folder a file is.

# From the lowest to the highest.  A file may include from its own folder and from those before it.
runtime_layers='format base/os base/util base/process mcount profil/unwind profil/sample profil/collect profil
	libgmon/output libgmon features/patch features/detail features/wall_clock features/sched features/marks
	features/control features/latency features/waits features libgmon/interpose waits'
tool_layers='format tool/util tool/elf tool/patch tool/doctor tool/model tool/load tool/figures tool/run tool/attach
	tool/report tool/waits tool/sched tool/latency tool/diff tool/control tool/export tool/annotate tool/page tool/commands'

enter_source() {
	needs "$tests/../configure.ac"
	cd "$tests/.." || exit
}

sources_in() { find "$@" -name '*.[chS]' | LC_ALL=C sort; }

# Prints "FILE HEADER" for each include of the project's.  A bare name is one of each CPU's files.
includes() {
	sources_in format base mcount profil libgmon features waits tool | xargs grep -H '^#include "' |
		while IFS=':"' read -r file _ header _; do
			[[ $header == */* ]] || header=$(find base mcount profil -path "*/*64/$header" | head -n 1)
			echo "$file $header"
		done | sed -E 's,/(x86_64|aarch64)/,/,g'
}

# A module is a header together with the source of the same name.
test_includes_have_no_circle() {
	local here=$PWD
	enter_source
	includes | sed -E 's/\.[chS]( |$)/\1/g' >"$here/edges"
	expect_between includes "$(wc -l <"$here/edges")" 500 100000
	tsort "$here/edges" >/dev/null
}

test_lower_folders_never_name_higher_ones() {
	enter_source
	expect_equal "stray includes" "$(includes | awk -v "runtime=$(xargs <<<"$runtime_layers")" -v "tool=$(xargs <<<"$tool_layers")" '
		function folder(path) { sub("/[^/]*$", "", path); return path }
		function rank(layers, path) { return index(" " layers " ", " " folder(path) " ") }
		{
			if ($2 == "base/os/kernel_names.h") next # only numbers, which the tool needs too
			if ($0 == "tool/util/clock.h base/os/cpu.h") next # a system call that no library can replace
			layers = $1 ~ /^tool/ ? tool : runtime
			if (!rank(layers, $1) || !rank(layers, $2) || rank(layers, $2) > rank(layers, $1) ||
			    ($1 ~ /^profil/ && $2 ~ /^mcount/))
				print
		}')" ""
}

# It reaches them through base/process/features.h alone.  Only settings.c reads what turns them on.
test_core_names_no_feature() {
	local core
	enter_source
	mapfile -t core < <(sources_in format base mcount profil libgmon | grep -v -e /interpose/ -e /settings.c)
	expect_between "core files" ${#core[@]} 100 1000
	expect_equal mentions "$(grep -nE '^#include "features/|settings\.(detail|sched)\b' "${core[@]}" || true)" ""
}

# What runs in the hook and in signal handlers may call only the part of libc that is marked safe.
slow_signal_safe_objects() {
	local here=$PWD source cpu checked=0
	enter_source
	cpu=$("${CROSS}gcc" -dumpmachine | cut -d- -f1)
	awk '$2 != "safe" { print $1 }' "$tests/data/imports" >"$here/unsafe"
	for source in $(sources_in format base mcount profil libgmon/output features/{detail,latency,marks,patch,sched,wall_clock}); do
		# These hold the start-up too.
		[[ $source == */@(patch|sampler|elf_object|process|settings|link*).c ]] && continue
		[[ $source == *.c && ($source != */*64/* || $source == */$cpu/*) ]] || continue
		"${CROSS}gcc" -c -D_GNU_SOURCE -ffreestanding -fno-stack-protector -I. -I{base/os,profil/unwind}"/$cpu" "$source" -o "$here/one.o"
		"${CROSS}nm" -u "$here/one.o" | awk '{ print $2 }' >"$here/used"
		expect_equal "unsafe calls in $source" "$(grep -xFf "$here/unsafe" "$here/used" || true)" ""
		checked=$((checked + 1))
	done
	expect_between "files checked" $checked 50 1000
}

# subject.h and proc_signal() refuse the pids that stand for every process and for init.
test_signals_have_checked_targets() {
	local sends='\b(kill|killpg|sigqueue)\([^)]'
	enter_source
	expect_equal "senders in the tool" "$(grep -rlE "$sends" tool --include '*.c')" tool/run/proc.c
	expect_equal "senders without subject.h" "$(grep -rlE "$sends" tests bench examples --include '*.c' --include '*.cc' |
		xargs grep -L '^#include ".*subject.h"' || true)" ""
}

test_every_system_call_is_in_the_manual() {
	local call calls
	enter_source
	calls=$(sources_in base mcount profil libgmon features | xargs grep -ohP '\bSYS(_OPTIONAL)?\(\K(?!name\b)[a-z_0-9]+' | sort -u)
	expect_between "calls" "$(wc -l <<<"$calls")" 40 200
	for call in $calls; do
		sed -n '/^.Sh SYSTEM CALLS/,/^.Sh DIAG/p' doc/libgmon.7 | grep -cw "$call" >/dev/null || fail "libgmon.7 lacks $call"
	done
}
