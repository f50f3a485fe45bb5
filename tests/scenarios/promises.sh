# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What must stay true from release to release.

defined() { "${CROSS}nm" --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | LC_ALL=C sort; }

# data/symbols lists each name that has been released, and the libraries that have it.
released() { awk -v library="$1" '$0 ~ " " library && !($0 ~ /x86_64/ && arm) { print $1 }' "arm=$2" "$tests/data/symbols"; }

# Names may be added, but only through libgmon/exports.sym.
check_names() {
	local kind=$1 is_arm=0
	[[ $("${CROSS}gcc" -dumpmachine) != aarch64* ]] || is_arm=1
	released "$kind" $is_arm >promised
	defined "${@:2}" >exported
	expect_between "released names" "$(wc -l <promised)" 40 100
	expect_equal "released names that the $kind library lacks" "$(LC_ALL=C comm -23 promised exported)" ""
	expect_equal "names that it exports by accident" "$(LC_ALL=C sort "$tests/../libgmon/exports.sym" | LC_ALL=C comm -13 - exported)" ""
}

test_exported_symbols() {
	check_names shared -D "$library"
	local archive=$libdir/libgmon_whole.a
	[[ -e $archive ]] || archive=$libdir/libgmon.a
	check_names static "$archive"
	expect_equal "members" "$("${CROSS}ar" t "$archive" | wc -l)" 1
}

test_needs_libc_alone() {
	"${CROSS}readelf" -d "$library" | awk '/NEEDED/ && !/ld-linux/ { print $NF }' >out
	# Before 2.34 it was in parts.
	expect_equal libraries "$(grep -vE '^\[lib(pthread|dl|rt|anl)\.so' out)" "[libc.so.6]"
}

# So no malloc, stdio or abort can creep in, nor a call of the hook.
test_calls_only_what_is_safe() {
	"${CROSS}nm" -Du "$library" | awk '{ sub(/@.*/, "", $2); print $2 }' | LC_ALL=C sort >used
	expect_equal "calls that are not allowed" "$(grep -vxFf <(cut -d' ' -f1 "$tests/data/imports") used || true)" ""
}

# Written from the format's description, with counts that no short run could give.
test_stored_detail_files() {
	needs_reader
	local stored
	for stored in "$tests"/data/detail-*.hex; do
		"$tests/unhex" <"$stored" >stored.gmon
		expect_equal calls "$(reported calls demo+0x1204 stored.gmon)" 5000000000
		expect_equal "total seconds" "$(reported total_seconds demo+0x1100 stored.gmon)" 1.2
		expect_equal "waiting seconds" "$(reported self_waiting_seconds demo+0x1210 stored.gmon)" 0.2
		expect_equal thread "$(gmon threads --json stored.gmon 2>/dev/null | jq -c '.threads[0] | [.pid, .tid, .name, .cpu_seconds]')" '[42,43,"solver",1]'
		expect_equal log "$(gmon sched --json stored.gmon 2>/dev/null | jq -c '.threads[0] | [.preemptions, .migrations, .worst[0].mark, .worst[0].rival]')" '[1,1,"frame","cron"]'
	done
}

test_completion() {
	needs_tool
	# shellcheck source=/dev/null
	. "$prefix/share/bash-completion/completions/gmon"
	completions() { COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) && _gmon && echo "${COMPREPLY[*]}"; }
	expect_equal commands "$(completions gmon re)" report
	expect_equal options "$(completions gmon run --sch)" --sched
	expect_equal formats "$(completions gmon export --format p)" pprof
}
