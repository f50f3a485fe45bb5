# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Files that are damaged, foreign or in odd places.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

test_bad_input() {
	profile endings glibc return
	local detail=(gmon.data/*)
	head -c -3 gmon.out >cut.out
	head -c -3 "${detail[0]}" >cut.gmon
	# The first item's count of numbers, which unlike its times can never have this value already.
	{ head -c 20 "${detail[0]}" && printf '\xff' && tail -c +22 "${detail[0]}"; } >corrupt.gmon
	{ head -c 8 "${detail[0]}" && printf '\x63' && tail -c +10 "${detail[0]}"; } >newer.gmon
	echo "some other file" >foreign
	: >empty
	for command in dump report; do
		refused 'cut.out: .*truncated' $command cut.out
		refused 'cut.gmon: .*truncated' $command cut.gmon
		refused 'corrupt.gmon: .*checksum' $command corrupt.gmon
		refused 'newer.gmon: .*newer' $command newer.gmon
		refused 'foreign: not a profile' $command foreign
		refused 'empty: .*empty' $command empty
		refused 'missing: No such file' $command missing
	done
	echo earlier >sum
	refused 'cut.out' merge -o sum gmon.out cut.out
	expect_equal "the earlier sum" "$(cat sum)" earlier
}

test_another_word_size_and_byte_order() {
	needs_tool
	"$tests/unhex" <"$tests/data/gmon-out.hex" >other.out
	head -c 55 other.out >cut.out
	refused 'cut.out: .*truncated' dump cut.out
	gmon merge -o sum other.out other.out
	gmon dump sum >out
	expect_text out 'address_size=4 big_endian=1'
	expect_text out '^bin address=0x1004 samples=7$'
	expect_text out '^arc caller=0x1002 callee=0x1006 count=18$'

	# Doubled until an arc's count would have wrapped too.
	for _ in {1..28}; do gmon merge -o sum sum sum; done
	expect_equal "samples and calls" "$(gmon dump --json sum |
		jq -c '[([.records[].samples] | add), ([.records[].count] | add)]')" "[$((14 << 28)),$((18 << 28))]"
}

test_programs_in_the_wrong_place() {
	profile endings glibc return
	mkdir folder
	cp app folder/app.gmon
	for command in dump report 'export -f html' 'export -f pprof'; do
		# shellcheck disable=SC2086 # several words
		refused 'app.gmon: not a profile: it is a program' $command folder
	done
	refused 'it is a program' dump <(cat app)
	cp app other
	refused 'both programs' report app gmon.out other gmon.out
}

test_named_pipe() {
	profile endings glibc return
	mkfifo pipe
	cat gmon.out >pipe &
	expect_equal calls "$(reported calls leaf app pipe)" 1000

	# Whether a second opening loses the writer is a matter of timing, so they are counted.
	needs strace
	strace -o trace true || skip "needs ptrace"
	cat gmon.out >pipe &
	strace -o trace -e trace=openat gmon dump pipe >out
	expect_equal "times opened" "$(grep '"pipe"' trace | grep -cv O_DIRECTORY)" 1
}

# Either would make a file of many gigabytes.
test_impossible_numbers() {
	needs_reader
	sed 's/ 00000064 / 10000064 /' "$tests/data/gmon-out.hex" | "$tests/unhex" >fast.out
	refused 'fast.out: .*rate is impossible' merge -o sum fast.out
	printf '%s\n' '1 7 1 0 0 0 250' '2|/app' "6 1 1 16 1 32 $((1 << 62))" | detail_file >calls.gmon
	refused 'calls.gmon: a count of calls is impossible' threads calls.gmon
}

test_output_files() {
	needs_reader
	"$tests/unhex" <"$tests/data/gmon-out.hex" >gmon.out
	umask 022
	# As an interrupted command with the same pid might have left it.
	sh -c 'touch .gmon-$$.tmp && exec gmon merge -o sum gmon.out'
	expect_equal "a new file's mode" "$(stat -c %a sum)" 644
	chmod 600 sum
	gmon merge -o sum gmon.out
	expect_equal "a private file's mode" "$(stat -c %a sum)" 600

	head -c 20 gmon.out >header.out
	expect_equal "the rate with no histogram" "$(gmon merge --json -o sum header.out | jq .rate)" 100
}

test_inputs_are_not_overwritten() {
	profile endings glibc return
	local before output detail=(gmon.data/*.gmon)
	before=$(cksum app gmon.out "${detail[0]}")
	ln -s gmon.out link
	ln gmon.out twin
	for output in gmon.out ./gmon.out link twin; do
		refused "will not write over $output: .*input" export -f pprof -o $output app gmon.out
	done
	refused 'will not write over .*input' export -f folded -o "${detail[0]}"
	refused 'will not write over app: .*program' export -f folded -o app
	refused 'will not write over app: .*program' merge -o app gmon.out
	# A sum that cannot be written leaves the input as it was, even through a link.
	for output in gmon.out link; do
		(trap '' XFSZ && prlimit --fsize=100 gmon merge -o $output gmon.out 2>&1) | cat >err || true
		expect_text err "cannot write $output"
	done
	expect_equal "the inputs" "$(cksum app gmon.out "${detail[0]}")" "$before"
	cp gmon.out copy
	gmon merge -o link gmon.out copy
	expect_calls leaf 2000
}

test_file_named_twice_counts_once() {
	profile endings glibc return
	ln -s gmon.out link
	expect_equal "of a gmon.out" "$(reported calls leaf app gmon.out ./gmon.out link)" 1000
	expect_equal "of a directory" "$(reported calls leaf gmon.data gmon.data/ gmon.data/*.gmon)" 1000
	gmon report app gmon.out link >out 2>err
	expect_text err 'link is named more than once'
	gmon merge -o sum gmon.out link 2>err
	expect_text err 'link is named more than once, and is added each time'
	expect_calls leaf 2000 sum
}

test_default_is_the_newer_profile() {
	profile endings glibc return
	cp app a.out
	gmon merge -o twice gmon.out gmon.out 2>err
	cp twice gmon.out
	touch -d '-1 hour' gmon.out
	expect_equal "an older gmon.out" "$(reported calls leaf)" 1000
	expect_equal "the same, with the program named" "$(reported calls leaf ./app)" 1000
	touch -d '+1 minute' gmon.out
	expect_equal "a newer gmon.out" "$(reported calls leaf)" 2000
	expect_equal "the same, with the program named" "$(reported calls leaf ./app)" 2000
	gmon report >out 2>err
	expect_text err 'reading gmon.out, which is newer than gmon.data'
}

address_of() { echo $((0x$("${CROSS}nm" app | awk -v name="$1" '$3 == name { print $1 }'))); }

test_bsd_format() {
	needs_reader
	build endings glibc
	local leaf main
	leaf=$(address_of leaf) main=$(address_of main)
	{
		little_endian 8 "$leaf" && little_endian 8 $((leaf + 4))
		little_endian 4 44 && little_endian 4 $((0x51879)) && little_endian 4 128 && little_endian 12 0
		little_endian 2 64 && little_endian 2 128
		little_endian 8 $((main + 8)) && little_endian 8 $((leaf + 2)) && little_endian 8 5000000000
	} | "$tests/unhex" >bsd.out
	expect_calls leaf 5000000000 bsd.out
	expect_equal calls "$(reported calls leaf app bsd.out)" 5000000000
	expect_equal seconds "$(reported self_seconds leaf app bsd.out)" 1.5
	gmon merge -o sum bsd.out
	expect_calls leaf 5000000000 sum
	expect_equal "gprof's seconds" "$(flat seconds leaf sum) $(flat seconds leaf bsd.out)" "1.500 1.500"
	head -c -1 bsd.out >cut.out
	refused 'cut.out: .*truncated' dump cut.out

	echo 00001000 00001004 00000024 00051879 00000064 "$(little_endian 12 0)" 0000 0007 00001000 00001002 00000009 |
		"$tests/unhex" >narrow.out
	gmon dump narrow.out >out
	expect_text out 'address_size=4 big_endian=1'
	expect_text out '^bin address=0x1002 samples=7$'
	expect_text out '^arc caller=0x1000 callee=0x1002 count=9$'
}

# gprof 2.46 gives a call its source line only if a histogram covers the call.
test_large_text_covers_its_callers() {
	needs_reader
	cat >large.c <<-'END'
		#define APART __attribute__((noipa))
		APART void early(void) { __asm__(""); }
		APART void gap(void) { __asm__(".skip 1500000"); }
		APART void middle(void) { early(); __asm__(""); }
		APART void second_gap(void) { __asm__(".skip 1500000"); }
		int main(void) { middle(); return 0; }
	END
	build ./large.c pie -O1
	run_quietly
	gmon merge -o sum gmon.out
	for file in gmon.out sum; do
		expect_equal "callers that are covered in $file" "$(gmon dump --json $file | jq -c '.records as $all |
			[$all[] | select(.type == "arc").caller as $at | any($all[]; .type == "histogram" and .low <= $at and $at < .high)]')" '[true,true]'
	done
}
