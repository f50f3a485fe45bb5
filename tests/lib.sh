# shellcheck shell=bash
# What every scenario can use.  Each runs in an empty folder, and has $scratch for files that should
# not show there.  Any command that fails makes the scenario fail, inside $(...) too.
set -eEuo pipefail

: "${tests:?}" "${prefix:?}" "${cache:?}" "${scratch:?}" "${CROSS:=}" "${EMULATOR:=}" "${GUEST:=}"

# bash drops the status of a $(...) that is an argument, so failures are noted in a file.  In a
# subshell, status 141 only means that a reader such as head has had enough.
note_failure() {
	((BASH_SUBSHELL > 0 && $1 == 141)) ||
		echo "${BASH_SOURCE[1]##*/}:${BASH_LINENO[0]}: status $1 from ${2%%$'\n'*}" >>"$scratch/failed"
}
trap 'note_failure $? "$BASH_COMMAND"' ERR

library=$(find "$prefix"/lib* -name libgmon.so.0 -print -quit)
libdir=${library%/*}
if [[ -z $EMULATOR ]]; then
	PATH=$prefix/bin:$PATH
elif [[ -e $prefix/bin/gmon ]]; then
	mkdir -p "$scratch/bin"
	printf '#!/bin/bash\nexec %s %q "$@"\n' "$EMULATOR" "$prefix/bin/gmon" >"$scratch/bin/gmon"
	chmod +x "$scratch/bin/gmon"
	PATH=$scratch/bin:$PATH
fi
# Under kernels/boot, what is tested runs in the guest.  Compilers and gprof stay on the host.
[[ -z $GUEST ]] || gmon() { "$GUEST" gmon "$@"; }
# The handler is slow under emulation, which is no cost of sampling.
[[ -z $EMULATOR$GUEST ]] || export GMON_MAX_OVERHEAD=100
ulimit -S -c 0

# The program that was built last, and how it was linked.
app='' mode=''

fail() { echo "${app:+[$mode] }$*" >>"$scratch/failed" && exit 1; }

# What has failed stays failed.
skip() {
	[[ -e $scratch/failed ]] || echo "$*" >>"$scratch/skipped"
	exit 77
}

needs() {
	local thing
	for thing; do
		command -v "$thing" >/dev/null || [[ -e $thing ]] || skip "needs $thing"
	done
}

# needs_native WHAT names something that emulation cannot check.
needs_native() { [[ -z $EMULATOR ]] || skip "emulation cannot check $1"; }

# Under emulation, gmon can read files but not start programs.
needs_reader() {
	needs "$prefix/bin/gmon" jq
}

needs_tool() {
	needs_native "gmon run"
	needs_reader
}

needs_perf() {
	needs_native "perf events"
	$GUEST "$(helper refuse)" || skip "needs perf events"
}

# compile OUTPUT COMPILER ARGUMENT... shares what it makes with other scenarios, unless an argument
# names something of this scenario's.  The shared copy is $kept.
compile() {
	local output=$1 command=("$CROSS$2") argument
	[[ $2 != clang ]] || command=(clang ${CROSS:+"--target=${CROSS%-}"})
	command+=(-O2 -g -pipe -pthread -D_GNU_SOURCE "-I$prefix/include" "${@:3}")
	for argument in "${@:3}"; do
		if [[ $argument == @(-|-[IL][!/]*|*"$scratch"*) || ($argument != /* && -e ${argument##*[,=]}) ]]; then
			"${command[@]}" -o "$output"
			return
		fi
	done
	kept=$cache/$(md5sum <<<"${command[*]}" | cut -c-32)
	if [[ ! -e $kept ]]; then
		local partial=$kept.$BASHPID
		"${command[@]}" -o "$partial" || return
		# The first stays, since another scenario's linker may be reading it.
		ln "$partial" "$kept" 2>/dev/null || [[ -e $kept ]]
		rm "$partial"
	fi
	cp "$kept" "$output"
}

# helper NAME builds programs/NAME.c without -pg, and prints where it is.
helper() {
	[[ -e $scratch/$1 ]] || compile "$scratch/$1" gcc "$tests/programs/$1.c"
	echo "$scratch/$1"
}

# build SOURCE [MODE [FLAG...]] makes ./app.  SOURCE is a name in programs/, or a path.
build() {
	local source=$1 compiler=gcc flags=(-pg) link=("-L$libdir" "-Wl,-rpath,$libdir" -lgmon)
	mode=${2:-pie} app=app
	shift $(($# > 1 ? 2 : 1))
	[[ $source == */* ]] || source=$tests/programs/$source
	[[ -e $source ]] || source=$source.c
	[[ $source == *.cc ]] && compiler=g++
	[[ $source == *.f90 ]] && compiler=gfortran
	case $mode in
	pie) ;;
	no-pie) flags+=(-fno-pie -no-pie) ;;
	static | static-pie) link=("-$mode" "-L$libdir" -lgmon) ;;
	archive) link=("$libdir/libgmon.a") ;;
	fentry) flags+=(-mfentry) ;;
	lto) flags+=(-flto) ;;
	gold | lld) link+=("-fuse-ld=$mode") ;;
	clang) compiler=clang ;;
	preloaded | glibc) link=() ;;
	plain) flags=() link=() ;;
	library-only) flags=() ;;
	*) fail "no such mode" ;;
	esac
	needs "$([[ $compiler == clang ]] || echo -n "$CROSS")$compiler"
	# Modes that differ only in their link share an object.
	if [[ $# == 0 && $source == "$tests"/*.c ]]; then
		compile "$scratch/app.o" "$compiler" -c "${flags[@]}" "$source"
		source=$kept
	fi
	compile app "$compiler" "${flags[@]}" "$source" "$@" "${link[@]}"
}

make_set_id() {
	[[ $EUID == 0 && $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip "needs root, and set-id programs"
	chown 65534 app
	chmod u+s app
}

# run [NAME=VALUE...] [ARGUMENT...] runs ./app, into ./out and ./err, and sets $status.
# $wrapper goes before it.
wrapper=()
run() {
	local settings=() emulator
	while [[ ${1:-} == [A-Z]*=* ]]; do settings+=("$1") && shift; done
	read -ra emulator <<<"$EMULATOR"
	if [[ $mode == preloaded ]]; then
		[[ -n $EMULATOR ]] && emulator+=(-E "LD_PRELOAD=$library") || settings+=("LD_PRELOAD=$library")
	fi
	rm -f gmon.out
	status=0
	{ $GUEST "${wrapper[@]}" env --default-signal "${settings[@]}" "${emulator[@]}" ./app "$@" >out 2>err || status=$?; } 2>/dev/null
	[[ $status != 77 ]] || skip "this machine does not allow it"
}

expect_equal() { [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"; }
expect_status() { [[ $status == "$1" ]] || fail "status $status, expected $1: $(cat err)"; }
expect_text() { grep -Eq -- "$2" "$1" || fail "no match for '$2' in $1: $(head -c 600 "$1")"; }

# expect_between WHAT VALUE LOW HIGH, each of which may be arithmetic.  awk would take an empty
# value or a word, such as jq's null, for 0.
expect_between() {
	local term='[-+( ]*[0-9.]+([eE][-+]?[0-9]+)?[) ]*' operand
	for operand in "$2" "$3" "$4"; do
		[[ ${operand//sqrt/} =~ ^$term([-+*/^]$term)*$ ]] || fail "$1: '$operand' is not a number"
	done
	awk "BEGIN { x = $2; exit !(x >= $3 && x <= $4 && x !~ /nan|inf/) }" || fail "$1: got $2, expected $3 to $4"
}

# The same as run, for a program that should succeed and say nothing.
run_quietly() {
	run "$@"
	expect_status 0
	expect_equal "standard error" "$(cat err)" ""
}

# The files here, but for those that every scenario has.
expect_files() {
	expect_equal files "$(find . -type f ! -name app ! -name out ! -name err -printf '%P\n' | sort | xargs)" \
		"$(printf '%s\n' "$@" | sort | xargs)"
}

# flat COLUMN FUNCTION [FILE...] sums seconds or calls from stock gprof.  FUNCTION is a pattern.
flat() {
	local column=$1 function=$2 listing
	shift 2
	listing=$("${CROSS}gprof" -b -p "$app" "${@:-gmon.out}") || fail "gprof cannot read ${*:-gmon.out}"
	awk -v column="$column" -v wanted="^($function)\$" '
		$1 ~ /^[0-9.]+$/ {
			counted = $4 ~ /^[0-9]+$/ && NF >= 7
			name = $(counted ? 7 : 4)
			for (i = (counted ? 8 : 5); i <= NF; i++) name = name " " $i
			if (name ~ wanted) sum += column == "seconds" ? $3 : counted ? $4 : 0
		}
		END { printf column == "seconds" ? "%.3f\n" : "%.0f\n", sum }' <<<"$listing"
}

# gprof leaves out a function that has no calls and no time, so a misspelt name would read 0 too.
expect_function() {
	grep -Eq "^[0-9a-f]+ [tTwWi] ($1)\$" <<<"$("${CROSS}nm" -C "$app")" || fail "$app has no function $1"
}

# expect_calls FUNCTION COUNT [FILE...]
expect_calls() {
	[[ $2 != 0 ]] || expect_function "$1"
	expect_equal "calls of $1" "$(flat calls "$1" "${@:3}")" "$2"
}

# expect_within WHAT SECONDS EXPECTED SLACK.  However wide the slack, half of what is expected fails.
expect_within() {
	local slack
	slack=$(awk "BEGIN { print (($3) == 0 ? 0.02 : $4 < 0.4 * ($3) ? $4 : 0.4 * ($3)) }")
	expect_between "$1" "$2" "$3 - $slack" "$3 + $slack"
}

# expect_near WHAT SECONDS EXPECTED is for work in stretches of many ticks.  Samples come at even
# steps of CPU time, so each stretch is off by a sample or two, and by what a busy machine adds.
expect_near() { expect_within "$1" "$2" "$3" "0.1 * ($3) + 0.025"; }

# expect_scattered WHAT SECONDS EXPECTED [RATE] is for work in pieces shorter than a tick, which
# samples hit by chance.  It allows five standard deviations, so it needs 160 samples or more.
expect_scattered() { expect_within "$1" "$2" "$3" "5 * sqrt(($3) / ${4:-250})"; }

# expect_seconds FUNCTION SECONDS [FILE...]
expect_seconds() {
	[[ $2 != 0 ]] || expect_function "$1"
	expect_near "seconds in $1" "$(flat seconds "$1" "${@:3}")" "$2"
}

# reported FIELD FUNCTION [OPTION...] sums a field of gmon report's JSON.  A function that is not
# listed has 0, provided that some binary here has it: a misspelt name would read 0 too.
reported() {
	local report=$scratch/report.$BASHPID sum
	gmon report --json "${@:3}" >"$report" 2>"$scratch/said" || fail "gmon report: $(cat "$scratch/said")"
	sum=$(jq --arg field "$1" --arg name "$2" '[.functions[] | select(.name == $name) |
		if has($field) then .[$field] else error("\($name) has no \($field)") end] | add' "$report")
	[[ $sum != null ]] || grep -qwF -- "$2" <<<"$(find . -type f -exec "${CROSS}nm" -C {} + 2>/dev/null || true)" ||
		fail "neither the report nor a binary here has a function $2"
	echo "${sum/null/0}"
}

# The modes that each behaviour of the runtime is checked in.
# shellcheck disable=SC2034
usual_modes=(pie static preloaded)
