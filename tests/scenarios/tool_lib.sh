# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What the scenarios of the gmon command share.

# profile SOURCE MODE [ARGUMENT...]
profile() {
	needs_reader
	build "$1" "$2"
	if [[ -z $EMULATOR ]]; then
		gmon run -q -- ./app "${@:3}" >out
	else
		rm -rf gmon.data
		mode=preloaded run GMON_DETAIL=gmon.data "${@:3}"
		expect_status 0
	fi
}

# exits_with STATUS ARGUMENT... runs gmon, and leaves what it printed in ./out and ./err.
exits_with() {
	status=0
	gmon "${@:2}" >out 2>err || status=$?
	expect_status "$1"
}

# refused PATTERN ARGUMENT... expects gmon to fail with a message.
refused() {
	exits_with 1 "${@:2}"
	expect_text err "$1"
}

# little_endian BYTES NUMBER prints hex, for unhex.
little_endian() { printf "%0$(($1 * 2))x\n" "$2" | fold -w 2 | tac | tr -d '\n'; }

# detail_file turns lines of 'TYPE NUMBER...|STRING|...' into a detail file; see gmon-detail(5).
detail_file() {
	local folder items head
	needs basenc
	folder=$(mktemp -d -p .)
	LC_ALL=C awk -F '|' -v folder="$folder" '
		function number(n,   hex) {
			for (; n >= 128; n = int(n / 128)) hex = hex sprintf("%02X", n % 128 + 128)
			return hex sprintf("%02X", n)
		}
		function word(n,   bytes, k) {
			for (k = 0; k < 4; k++) bytes = bytes sprintf("\\x%02x", int(n / 256 ^ k) % 256)
			return bytes
		}
		BEGIN { for (i = 1; i < 256; i++) code[sprintf("%c", i)] = sprintf("%02X", i) }
		{
			count = split($1, words, " ")
			if (words[1] != type[records]) type[++records] = words[1]
			hex = number(count - 1)
			for (i = 2; i <= count; i++) hex = hex number(words[i] + 0)
			hex = hex number(NF - 1)
			for (i = 2; i <= NF; i++) {
				hex = hex number(length($i))
				for (at = 1; at <= length($i); at++) hex = hex code[substr($i, at, 1)]
			}
			printf "%s", hex >(folder "/" records)
			size[records] += length(hex) / 2
		}
		END {
			printf "" >(folder "/" ++records)
			for (i = 1; i <= records; i++) print i, word(type[i]) word(size[i])
		}' >"$folder/heads"
	printf 'GMONDTL\n\1\0\0\0'
	while read -r items head; do
		{ printf '%b' "$head" && basenc --base16 -d "$folder/$items"; } >record
		cat record
		# gzip ends with the same checksum, and then the size.
		gzip -1 <record | tail -c 8 | head -c 4
	done <"$folder/heads"
	rm -r "$folder" record
}

# functions OUTPUT NAME... makes a program or library that has functions of those names, of $size bytes.
functions() {
	local name
	{
		echo .text
		for name in "${@:2}"; do
			printf '.type "%s", %%function\n"%s": .fill %d, 1, 0\n.size "%s", . - "%s"\n' \
				"$name" "$name" "${size:-64}" "$name" "$name"
		done
	} | "${CROSS}gcc" -x assembler -nostdlib -shared - -o "$1"
}

# made_up FILE PROGRAM [LIBRARY...] writes a detail file at 1000 Hz, from lines of these kinds:
#   runs|waits CALLER;...;FUNCTION SAMPLES [THREAD [VARIANCE]]
#   computes|calls_kernel|faults|is_interrupted: as runs, but with that mode
#   calls CALLER;FUNCTION COUNT [THREAD]
#   lost NAME COUNT
#   set pid|rank|host|wall|ending|hook_ns|extra_ns|paused_ns|minor_faults|major_faults|peak_bytes VALUE
#   set runqueue_ns_of_THREAD VALUE
# Thread 1 is the first.  NAME#2 is the second function of that name, by address.
made_up() {
	local module
	mkdir -p "$(dirname "$1")"
	{
		for module in "${@:2}"; do
			echo "module $(realpath "$module")" && "${CROSS}nm" -n -t d --defined-only "$module" | sed 's/^/symbol /'
		done
		cat
	} | awk '
		function thread(id) { if (id == "") id = 1; if (id > threads) threads = id; return id }
		function place(name) { if (!(name in at)) { print "no " name >"/dev/stderr"; exit 1 } return at[name] }
		BEGIN { it["pid"] = 100; it["rank"] = -1; it["host"] = "host"; it["ending"] = threads = 1 }
		$1 == "module" { modules = modules "2|" $2 "\n"; module++ }
		$1 == "symbol" { at[$4 (seen[$4]++ ? "#" seen[$4] : "")] = module " " $2 + 8 }
		$1 == "set" { it[$2] = $3 }
		$1 == "lost" { losses = losses "7 " $3 "|" $2 "|were lost\n" }
		$1 == "calls" { split($2, ends, ";"); arcs = arcs "6 " thread($4) " " place(ends[1]) " " place(ends[2]) " " $3 "\n" }
		{ mode = $1 == "computes" ? 1 : $1 == "calls_kernel" ? 2 : $1 == "faults" ? 3 : $1 == "is_interrupted" ? 4 : 0 }
		mode { $1 = "runs"; has_modes = 1 }
		$1 == "runs" || $1 == "waits" {
			depth = split($2, stack, ";")
			for (i = 1; i <= depth; i++) { frames = frames "4 " (i > 1 ? frame : 0) " " place(stack[i]) "\n"; frame++ }
			samples = samples "5 " thread($4) " " frame " " ($1 == "waits") " " $3 " " $5 + 0 (mode ? " " mode : "") "\n"
			if ($1 == "runs") { ns += $3 * 1000000; cpu[thread($4)] += $3 * 1000000 } else it["wall"] = 1
		}
		END {
			if (has_modes) memory = sprintf(" 0 0 0 0 0 1 %.0f %.0f %.0f", it["minor_faults"] + 1, it["major_faults"], it["peak_bytes"])
			printf "1 %d 1 0 0 0 1000 %d %d 0 %.0f %.0f %.0f %.0f 0 %d 0 0 %.0f%s|app|%s\n%s", it["pid"], it["wall"], it["ending"],
				ns + it["hook_ns"] + it["extra_ns"] + it["paused_ns"], ns, it["hook_ns"], it["paused_ns"], it["rank"] + 1, it["hook_ns"], memory, it["host"], modules
			for (i = 1; i <= threads; i++) printf "3 %d %d 0 0 %.0f 0 0 %.0f|thread%d\n", i, it["pid"] + i - 1, cpu[i], it["runqueue_ns_of_" i], i
			printf "%s%s%s%s", frames, samples, arcs, losses
		}' | detail_file >"$1"
}

# expect_json WHAT FILTER EXPECTED checks the compact output of jq on ./out.
expect_json() { expect_equal "$1" "$(jq -c "$2" out | paste -s -d ' ')" "$3"; }

expect_no_text() { [[ $(grep -Ec -- "$2" "$1" || true) == 0 ]] || fail "'$2' is in $1: $(head -c 600 "$1")"; }

# timeline FILE PID START END makes a process's file, with all times in ms, from lines of:
#   THREAD FROM TO CPU RUNQUEUE [FUNCTION SAMPLES]...
# There are 1000 samples a second.  The functions naps and pthread_mutex_lock wait; others run.
timeline() {
	needs_reader
	[[ -e app ]] || functions app alone together gomp_barrier_wait naps pthread_mutex_lock
	mkdir -p "$(dirname "$1")"
	printf 'GMONDTL\n\2' >"$1"
	{ "${CROSS}nm" -t d app && cat; } | awk -v app="$PWD/${executable:-app}" -v pid="$2" -v start="$3" -v end="$4" '
		function ns(ms) { return sprintf(" %.0f", ms * 1e6) }
		# Twice a number is its byte in a slice, which must not be a newline.
		BEGIN { for (; ids < 5; ids++) { frames = frames "4 0 1 0\n"; counters = counters "9 0 1\n" } }
		$2 == "t" { id[$3] = ++ids; frames = frames "4 0 1 " $1 + 8 "\n"; counters = counters "9 " ($3 ~ /naps|lock/) " " ids "\n" }
		$2 ~ /^[0-9]/ {
			cpu[$1] += $4; queue[$1] += $5; all += $4
			slices = slices "10 " $1 ns($2) ns($3) ns($4) ns($4) ns($5) "\n"
			for (i = 6; i < NF; i += 2)
				for (left = $(i + 1); left > 0; left -= 100)
					slices = slices "10 " $1 ns($2) ns($3) " 0 0 0|" sprintf("%c%c", 2 * id[$i], left < 100 ? left : 100) "\n"
		}
		END {
			print "1 " pid " 1 0" ns(start) ns(end - start) " 1000 0 1 0" ns(all) ns(all) " 0 0 1|app\n2|" app
			for (i = 1; i in cpu; i++) print "3 " i " " pid + i - 1 " 0" ns(end - start) ns(cpu[i]) " 0 0" ns(queue[i]) "|thread" i
			printf "%s%s%s", frames, counters, slices
		}' | detail_file | tail -c +10 >>"$1"
}
