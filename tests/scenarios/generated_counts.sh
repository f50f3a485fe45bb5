# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# gmon run --count on generated programs, against the counts that they keep themselves.

# shellcheck source=tests/scenarios/patching_lib.sh
. "$tests/scenarios/patching_lib.sh"

c_builds=('gcc -O2' 'clang -Os' 'clang -O1 -fbasic-block-sections=all' 'gcc -Os -fno-pie -no-pie'
	'gcc -O2 -fuse-ld=lld' 'clang -O2 -fno-pie -no-pie' 'gcc -O3 -fcf-protection' 'gcc -O0'
	'clang -Oz -ffunction-sections -fuse-ld=lld' 'gcc -O2 -fno-asynchronous-unwind-tables'
	'clang -O2 -fbasic-block-sections=all -fuse-ld=lld' 'gcc -O2 -flto -fno-omit-frame-pointer')
rust_builds=('rustc -O' 'rustc -Copt-level=s' 'rustc -Copt-level=3 -Cpanic=abort -Crelocation-model=static')

# check_counts PROGRAM checks ./whole, or a stripped copy, and appends "RAN EXACT" to ./tally.  A count
# is right or marked, and no part of a function has calls, but one that only acts as a tail call.
check_counts() {
	gmon run -q --no-names --count -o data -- "./$1" >truth
	{
		nm whole | sed 's/^/symbol /'
		sed 's/^/truth /' truth
		gmon dump --json data/*.gmon | jq -r '.records | map(select(.type == "module"))[0].id as $id | .[] |
			if .type == "arc" and .callee_module == $id then "arc \(.callee) \(.count)"
			elif .type == "inexact" then "inexact \(.address)" else empty end'
	} | awk -v is_stripped="$([[ $1 == whole ]] || echo 1)" '
		function key(hex) { sub(/^0*/, "", hex); return hex }
		$1 == "symbol" && $3 ~ /^[tT]$/ { at[$4] = key($2) }
		$1 == "truth" { truth[$2] = $3 }
		$1 == "arc" { counted[sprintf("%x", $2)] += $3 }
		$1 == "inexact" { inexact[sprintf("%x", $2)] = 1 }
		END {
			for (name in at) {
				calls = counted[at[name]] + 0
				is_exact = !(at[name] in inexact)
				split(name, words, ".")
				if (!(words[1] in truth)) continue
				own = truth[words[1]]
				if (name ~ /\.(cold|__part)/) {
					if (calls > (is_stripped && name ~ /cold/ ? own : 0)) print name, "has", calls
					continue
				}
				if (is_exact ? calls != own : calls > own) print name, "has", calls, "for", own
				ran += own > 0
				exact += own > 0 && is_exact
			}
			print ran, exact >>"tally"
		}' >wrong
	[[ ! -s wrong ]] || fail "$1: $(cat wrong)"
}

# check_seed SEED BUILD
check_seed() {
	local command source=program.c language=c
	read -ra command <<<"$2"
	app=whole mode="seed $1, $2"
	[[ $2 != rustc* ]] || source=program.rs language=rust
	"$(helper call_graphs)" "$1" $language >$source
	"${command[@]}" $source -o whole
	check_counts whole
	[[ $2 == *-fno-asynchronous-unwind-tables* ]] || { strip -o stripped whole && check_counts stripped; }
}

# Marking every count would pass the rest.
expect_mostly_exact() {
	local ran exact
	read -r ran exact < <(awk '{ ran += $1; exact += $2 } END { print ran, exact }' tally)
	echo "$exact of $ran counts are exact"
	expect_between "functions that ran" "$ran" "10 * $(wc -l <tally)" "25 * $(wc -l <tally)"
	expect_between "exact counts" "$exact" "0.97 * $ran" "$ran"
}

slow_c() {
	local seed
	needs_planner
	needs clang ld.lld
	for seed in "${!c_builds[@]}"; do check_seed "$seed" "${c_builds[seed]}"; done
	expect_mostly_exact
}

# SEEDS is how many programs each build gets.  Rust's are built if there is a rustc, from 1.82.
stress_many_seeds() {
	local seed how builds=("${c_builds[@]}")
	needs_planner
	needs clang ld.lld
	! rustc - <<<'fn main() { let x = 1; let _ = &raw const x; }' 2>/dev/null || builds+=("${rust_builds[@]}")
	for ((seed = 100; seed < 100 + ${SEEDS:-30}; seed++)); do
		for how in "${builds[@]}"; do check_seed $seed "$how"; done
	done
	expect_mostly_exact
}
